// Package pdf gives the text of a PDF, in the order in which its pages draw it. The libraries that do so well are
// larger than stet's tools together, or need C.
package pdf

import (
	"bytes"
	"compress/zlib"
	"context"
	"encoding/ascii85"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
)

// maxWork bounds the bytes that are unpacked, parsed or drawn, since a small file can ask for any number.
const maxWork = 256 << 20

// Is reports whether a file is a PDF by its name.
func Is(path string) bool { return strings.EqualFold(filepath.Ext(path), ".pdf") }

type file struct {
	ctx       context.Context
	objects   map[int]object
	catalog   object
	encrypted bool
	fonts     map[int]*font
	work      int
}

// Text gives each page's text under a line with its number.
func Text(ctx context.Context, data []byte) (string, error) {
	if !bytes.Contains(data[:min(len(data), 1024)], []byte("%PDF-")) {
		return "", errors.New("it is not a PDF, whatever its name; look at it with a command such as file")
	}
	f := &file{ctx: ctx, objects: map[int]object{}, fonts: map[int]*font{}}
	f.scan(data)
	if f.encrypted {
		return "", errors.New("it is encrypted; try pdftotext")
	}
	var out strings.Builder
	pages, empty := 0, 0
	f.eachPage(f.catalog.entries["Pages"], object{}, map[int]bool{}, func(page, resources object) {
		text := f.pageText(page, resources)
		pages++
		if text == "" {
			text, empty = "(no text)", empty+1
		}
		fmt.Fprintf(&out, "[page %d]\n%s\n", pages, text)
	})
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case f.exhausted():
		return "", fmt.Errorf("it unpacks to over %d MB; try pdftotext", maxWork>>20)
	case pages == 0:
		return "", errors.New("it is damaged: no pages were found; try pdftotext")
	case empty == pages:
		return "", errors.New("no text could be taken from its pages, which may be scans; make images of them with pdftoppm, and read those")
	}
	return out.String(), nil
}

func (f *file) exhausted() bool { return f.work > maxWork || f.ctx.Err() != nil }

// scan reads every object from start to end, so that later ones replace earlier ones. It needs no index, which is the
// part that is most often damaged.
func (f *file) scan(data []byte) {
	var last [2]object
	for l := f.lexer(data); len(l.rest) > 0 && !f.exhausted(); {
		word := l.next()
		switch {
		case word.is("trailer"):
			f.noteTrailer(l.next())
		case word.is("obj"):
			o := l.next()
			l.skipSpace()
			if l.skip("stream") {
				l.skip("\r")
				l.skip("\n")
				o.data = streamIn(l.rest, o.entries["Length"])
				l.rest = l.rest[len(o.data):]
			}
			f.add(int(last[0].number), o)
		}
		last = [2]object{last[1], word}
	}
}

// streamIn trusts a length only if it is given in place and the stream ends there.
func streamIn(rest []byte, length object) []byte {
	const end = "endstream"
	n := int(length.number)
	if length.kind == number && n >= 0 && n < len(rest) && bytes.Contains(rest[n:min(n+len(end)+4, len(rest))], []byte(end)) {
		return rest[:n]
	}
	data, _, _ := bytes.Cut(rest, []byte(end))
	return data
}

func (f *file) noteTrailer(trailer object) {
	f.encrypted = f.encrypted || trailer.entries["Encrypt"].kind != null
}

func (f *file) add(id int, o object) {
	f.objects[id] = o
	switch o.entries["Type"].text {
	case "Catalog":
		f.catalog = o
	case "XRef":
		f.noteTrailer(o)
	case "ObjStm":
		data := f.unpack(o)
		index := f.lexer(data)
		for n := f.get(o, "N").number; n > 0 && len(index.rest) > 0 && !f.exhausted(); n-- {
			id, offset := int(index.next().number), int(index.next().number+f.get(o, "First").number)
			if offset >= 0 && offset < len(data) {
				body := f.lexer(data[offset:])
				f.add(id, body.next())
				f.work += len(data) - offset - len(body.rest)
			}
		}
	}
}

func (f *file) resolve(o object) object {
	if o.kind == reference {
		return f.objects[int(o.number)]
	}
	return o
}

// get follows a path of keys through dictionaries.
func (f *file) get(o object, keys ...string) object {
	for _, key := range keys {
		o = f.resolve(o).entries[key]
	}
	return f.resolve(o)
}

// all gives the items of an array, or the object alone.
func (f *file) all(o object) (items []object) {
	o = f.resolve(o)
	if o.kind != array && o.kind != null {
		return []object{o}
	}
	for _, item := range o.items {
		items = append(items, f.resolve(item))
	}
	return items
}

// unpack gives as much of a stream as can be decoded.
func (f *file) unpack(stream object) []byte {
	data := stream.data
	for _, filter := range f.all(stream.entries["Filter"]) {
		var r io.Reader
		switch filter.text {
		case "FlateDecode":
			inflated, err := zlib.NewReader(bytes.NewReader(data))
			if err != nil {
				return nil
			}
			r = inflated
		case "ASCII85Decode":
			data, _, _ = bytes.Cut(data, []byte("~>"))
			r = ascii85.NewDecoder(bytes.NewReader(data))
		case "ASCIIHexDecode":
			r = bytes.NewReader(fromHex(data))
		default:
			return nil
		}
		data, _ = io.ReadAll(io.LimitReader(r, min(int64(maxWork-f.work), maxWork/4)+1))
		if len(data) > maxWork/4 {
			f.work = maxWork
		}
	}
	f.work += len(data) + 100
	return data
}

func (f *file) eachPage(node, resources object, seen map[int]bool, visit func(page, resources object)) {
	if node.kind != reference || seen[int(node.number)] || f.exhausted() {
		return
	}
	seen[int(node.number)] = true
	if own := f.get(node, "Resources"); own.kind != null {
		resources = own
	}
	if f.get(node, "Type").text == "Page" {
		visit(node, resources)
	}
	for _, kid := range f.get(node, "Kids").items {
		f.eachPage(kid, resources, seen, visit)
	}
}
