package picture

import (
	"bytes"
	"encoding/binary"
	"image"
)

// orientation is the EXIF number, 1 to 8, by which a camera says how its JPEG is to be turned. 1 is not at all.
func orientation(data []byte) int {
	const tag, entrySize = 0x0112, 12
	_, tiff, _ := bytes.Cut(data[:min(len(data), 128<<10)], []byte("Exif\x00\x00"))
	if len(tiff) < 8 {
		return 1
	}
	var order binary.ByteOrder = binary.BigEndian
	if tiff[0] == 'I' {
		order = binary.LittleEndian
	}
	folder := tiff[min(int(order.Uint32(tiff[4:])), len(tiff)-2):]
	for n, entries := order.Uint16(folder), folder[2:]; n > 0 && len(entries) >= entrySize; n, entries = n-1, entries[entrySize:] {
		if turn := int(order.Uint16(entries[8:])); order.Uint16(entries) == tag && turn >= 1 && turn <= 8 {
			return turn
		}
	}
	return 1
}

// upright applies an orientation.
func upright(img *image.RGBA, turn int) *image.RGBA {
	if turn == 1 {
		return img
	}
	size := img.Rect.Size()
	out := image.NewRGBA(img.Rect)
	if turn > 4 {
		out = image.NewRGBA(image.Rect(0, 0, size.Y, size.X))
	}
	for y := range size.Y {
		for x := range size.X {
			right, below := size.X-1-x, size.Y-1-y
			to := [...]image.Point{2: {right, y}, {right, below}, {x, below}, {y, x}, {below, x}, {below, right}, {y, right}}[turn]
			out.SetRGBA(to.X, to.Y, img.RGBAAt(x, y))
		}
	}
	return out
}
