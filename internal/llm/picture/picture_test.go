package picture

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func asPNG(img image.Image) []byte {
	var data bytes.Buffer
	_ = (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&data, img)
	return data.Bytes()
}

func TestFit(t *testing.T) {
	noise := image.NewNRGBA(image.Rect(0, 0, 800, 600))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	var animation bytes.Buffer
	_ = gif.Encode(&animation, image.NewGray(image.Rect(0, 0, 3, 2)), nil)
	for _, c := range []struct {
		data          []byte
		format        string
		width, height int
	}{
		{asPNG(image.NewGray(image.Rect(0, 0, 9000, 90))), "png", 1568, 15},
		{asPNG(image.NewGray(image.Rect(0, 0, 1, 2000))), "png", 1, 1568},
		{asPNG(noise), "jpeg", 800, 600},
		{animation.Bytes(), "png", 3, 2},
		{[]byte("RIFF\x1a\x00\x00\x00WEBPVP8L\x0d\x00\x00\x00\x2f\x00\x00\x00\x10\x07\x10\x11\x11\x88\x88\xfe\x07\x00"), "png", 1, 1},
	} {
		got, err := Fit(c.data)
		size, format, _ := image.DecodeConfig(bytes.NewReader(got.Data))
		if err != nil || format != c.format || got.MediaType != "image/"+format || size.Width != c.width || size.Height != c.height || len(got.Data) > maxBytes {
			t.Errorf("got a %s of %dx%d in %d bytes (%v), want a %s of %dx%d", format, size.Width, size.Height, len(got.Data), err, c.format, c.width, c.height)
		}
	}
}

func photo(exif string) []byte {
	img := image.NewGray(image.Rect(0, 0, 32, 16))
	img.Pix[0] = 255
	var data bytes.Buffer
	_ = jpeg.Encode(&data, img, &jpeg.Options{Quality: 100})
	return slices.Concat([]byte{0xff, 0xd8, 0xff, 0xe1, 0, byte(len(exif) + 8)}, []byte("Exif\x00\x00"+exif), data.Bytes()[2:])
}

func TestPhotosAreTurnedUpright(t *testing.T) {
	// Where the stored top left corner belongs.
	for i, corner := range []image.Point{{0, 0}, {31, 0}, {31, 15}, {0, 15}, {0, 0}, {15, 0}, {15, 31}, {0, 31}} {
		turn := string(rune(i + 1))
		for _, exif := range []string{
			"MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00" + turn + "\x00\x00",
			"II*\x00\x08\x00\x00\x00\x01\x00\x12\x01\x03\x00\x01\x00\x00\x00" + turn + "\x00\x00\x00",
		} {
			got, _ := Fit(photo(exif))
			img, err := jpeg.Decode(bytes.NewReader(got.Data))
			if err != nil {
				t.Fatal(err)
			}
			if light, _, _, _ := img.At(corner.X, corner.Y).RGBA(); light < 0x8000 || (img.Bounds().Dx() == 16) != (i >= 4) {
				t.Errorf("orientation %d: %v is dark in %v", i+1, corner, img.Bounds())
			}
		}
	}
}

func FuzzOrientation(f *testing.F) {
	f.Add(photo("MM\x00*\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if turn := orientation(data); turn < 1 || turn > 8 {
			t.Fatal(turn)
		}
	})
}

func TestRefusals(t *testing.T) {
	small := asPNG(image.NewGray(image.Rect(0, 0, 40, 40)))
	vast := bytes.Clone(small)
	binary.BigEndian.PutUint64(vast[16:], 20_000<<32|20_000)
	binary.BigEndian.PutUint32(vast[29:], crc32.ChecksumIEEE(vast[12:29]))
	for want, data := range map[string][]byte{"not a PNG": []byte("text"), "damaged": small[:99], "20000x20000": vast, "32 MB": make([]byte, MaxInput+1)} {
		if _, err := Fit(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
