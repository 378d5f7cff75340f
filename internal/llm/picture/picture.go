// Package picture scales images to a size that every provider accepts.
package picture

import (
	"bytes"
	"fmt"
	"image"
	_ "image/gif" // a format that Fit reads
	"image/jpeg"
	"image/png"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp" // likewise

	"stet/internal/llm"
)

const (
	// MaxInput is the most bytes that Fit takes.
	MaxInput  = 32 << 20
	maxPixels = 100_000_000
	maxSide   = 1568
	maxBytes  = 1 << 20
)

// decoding lets one image at a time be unpacked, since a large one takes hundreds of megabytes.
var decoding sync.Mutex

// IsImage reports whether path is named like an image that Fit reads.
func IsImage(path string) bool {
	return slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp"}, strings.ToLower(filepath.Ext(path)))
}

// Fit turns a PNG, JPEG, GIF or WebP into a PNG or JPEG of at most 1568 pixels a side and 1 MB.
func Fit(data []byte) (llm.Image, error) {
	if len(data) > MaxInput {
		return llm.Image{}, fmt.Errorf("the image is over the limit of %d MB", MaxInput>>20)
	}
	size, format, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return llm.Image{}, fmt.Errorf("not a PNG, JPEG, GIF or WebP image: %w", err)
	}
	if size.Width < 1 || size.Height < 1 || size.Width > maxPixels/size.Height {
		return llm.Image{}, fmt.Errorf("the image is %dx%d; the limit is 1 to %d million pixels", size.Width, size.Height, maxPixels/1_000_000)
	}
	decoding.Lock()
	defer decoding.Unlock()
	// Even an image that fits is decoded: a damaged one in the history would have every later request refused.
	img, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return llm.Image{}, fmt.Errorf("the image is damaged: %w", err)
	}
	turn := 1
	if format == "jpeg" {
		turn = orientation(data) // encoding drops it, and models are not shown it
	}
	if (format == "png" || format == "jpeg") && turn == 1 && len(data) <= maxBytes && max(size.Width, size.Height) <= maxSide {
		return llm.Image{MediaType: "image/" + format, Data: data}, nil
	}
	return encode(upright(shrink(img), turn), format != "jpeg")
}

// encode prefers PNG for what may be a screenshot, whose text JPEG would blur.
func encode(img *image.RGBA, tryPNG bool) (llm.Image, error) {
	var out bytes.Buffer
	if tryPNG {
		if err := png.Encode(&out, img); err != nil || out.Len() <= maxBytes {
			return llm.Image{MediaType: "image/png", Data: out.Bytes()}, err
		}
	}
	// JPEG would turn what is transparent black, and dark text with it.
	flat := image.NewRGBA(img.Rect)
	draw.Draw(flat, flat.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(flat, flat.Rect, img, image.Point{}, draw.Over)
	for quality := 85; ; quality -= 15 {
		out.Reset()
		if err := jpeg.Encode(&out, flat, &jpeg.Options{Quality: quality}); err != nil || out.Len() <= maxBytes || quality <= 10 {
			return llm.Image{MediaType: "image/jpeg", Data: out.Bytes()}, err
		}
	}
}

// shrink goes by steps of at most a half, so that every pixel counts. The library's kernels would do that in one
// step, but with hundreds of megabytes of scratch space.
func shrink(img image.Image) *image.RGBA {
	size := img.Bounds().Size()
	long := max(size.X, size.Y, maxSide)
	for side := long; ; {
		side = max(side/2, maxSide)
		out := image.NewRGBA(image.Rect(0, 0, max(size.X*side/long, 1), max(size.Y*side/long, 1)))
		draw.ApproxBiLinear.Scale(out, out.Rect, img, img.Bounds(), draw.Src, nil)
		img = out
		if side == maxSide {
			return out
		}
	}
}
