package sim

import (
	"encoding/base64"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"math"
	"strings"

	"golang.org/x/image/webp"
)

// Image is a picture in a prompt.
type Image struct {
	Width, Height int
	Bytes         int // as base64

	sum uint64
}

func imageBlock(mediaType, data string) (Block, *problem) {
	read, ok := map[string]func(io.Reader) (image.Config, error){
		"image/png": png.DecodeConfig, "image/jpeg": jpeg.DecodeConfig, "image/gif": gif.DecodeConfig, "image/webp": webp.DecodeConfig,
	}[mediaType]
	if !ok {
		return Block{}, invalid("The image's media type should be 'image/jpeg', 'image/png', 'image/gif' or 'image/webp'")
	}
	size, err := read(base64.NewDecoder(base64.StdEncoding, strings.NewReader(data)))
	if err != nil || size.Width == 0 || size.Height == 0 {
		return Block{}, invalid("Could not process image")
	}
	return Block{Kind: ImageBlock, Images: []Image{{size.Width, size.Height, len(data), hash(data)}}}, nil
}

func imageAtURL(url string) (Block, *problem) {
	mediaType, data, _ := strings.Cut(strings.TrimPrefix(url, "data:"), ";base64,")
	return imageBlock(mediaType, data)
}

// tokens follows Anthropic's formula on every wire.
func (m Image) tokens() int {
	scale := min(1, 2576/float64(max(m.Width, m.Height))) / 28
	return min(4784, int(math.Ceil(float64(m.Width)*scale-1e-9)*math.Ceil(float64(m.Height)*scale-1e-9)))
}

func (p *Prompt) images() int {
	count := 0
	for i := range p.Blocks {
		count += len(p.Blocks[i].Images)
	}
	return count
}

// checkImages applies Anthropic's limits.
func (x *exchange) checkImages(most int) *problem {
	count, side, which := x.prompt.images(), 8000, ""
	if count > most {
		return invalid("Too many images: a request may hold at most %d. Found %d.", most, count)
	}
	if count > 20 {
		side, which = 2000, " for many-image requests"
	}
	for i := range x.prompt.Blocks {
		b := &x.prompt.Blocks[i]
		for _, m := range b.Images {
			if m.Bytes > 10<<20 {
				return invalid("image exceeds 10 MB maximum: %d bytes > %d bytes", m.Bytes, 10<<20).at(x.place(b))
			}
			if max(m.Width, m.Height) > side {
				p := invalid("At least one of the image dimensions exceed max allowed size%s: %d pixels", which, side)
				p.details = object{"error_code": "image_dimensions_too_large", "paths": []string{x.place(b)}, "max_side_length_pixels": side}
				return p.at(x.place(b))
			}
		}
	}
	return nil
}
