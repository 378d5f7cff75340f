package picture

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/gif"
	"image/png"
	"math/rand/v2"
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
