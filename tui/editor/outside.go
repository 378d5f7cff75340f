package editor

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"stet/internal/text/plain"
)

const (
	maxImage      = 32 << 20
	clipboardWait = 5 * time.Second
)

type (
	edited      string // the text as the outside editor saved it
	pastedImage string // the path of its file
)

// tempFile writes a file that the user alone can read.
func tempFile(pattern string, data []byte) (string, error) {
	file, err := os.CreateTemp("", pattern)
	if err != nil {
		return "", err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}

// editOutside hands the terminal to the user's editor.
func editOutside(text string) tea.Cmd {
	return func() tea.Msg {
		cmd, done, err := outsideEditor(text)
		if err != nil {
			return failure{fmt.Errorf("cannot start an editor: %w", err)}
		}
		cmd.Stdout = os.Stdout // Bubble Tea's own output may be no file, and an editor needs the terminal
		return tea.ExecProcess(cmd, done)()
	}
}

func outsideEditor(text string) (*exec.Cmd, tea.ExecCallback, error) {
	path, err := tempFile("stet-prompt-*.md", []byte(text))
	if err != nil {
		return nil, nil, err
	}
	// As for git, the variable is a shell command, such as "code --wait".
	program := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")
	return exec.Command("/bin/sh", "-c", program+` "$1"`, "sh", path), func(err error) tea.Msg {
		if err != nil {
			_ = os.Remove(path)
			return failure{fmt.Errorf("%s failed (%w), so the prompt is unchanged; $VISUAL or $EDITOR chooses the editor", program, err)}
		}
		saved, err := plain.ReadFile(path, MaxSize)
		if err != nil {
			return failure{fmt.Errorf("the prompt is unchanged: %w", err)}
		}
		_ = os.Remove(path)
		return edited(strings.TrimSuffix(saved, "\n"))
	}, nil
}

// clipboardTools returns the commands that print the clipboard as a PNG image and as text.
func clipboardTools() (image, text []string) {
	switch {
	case runtime.GOOS == "darwin":
		return []string{"osascript", "-e", "the clipboard as «class PNGf»"}, []string{"pbpaste"}
	case os.Getenv("WAYLAND_DISPLAY") != "":
		return []string{"wl-paste", "--type", "image/png"}, []string{"wl-paste", "--no-newline", "--type", "text"}
	}
	return []string{"xclip", "-selection", "clipboard", "-out", "-target", "image/png"}, []string{"xclip", "-selection", "clipboard", "-out"}
}

// readClipboard yields the clipboard's image, or else its text.
func readClipboard() tea.Msg {
	imageTool, textTool := clipboardTools()
	image, err := output(imageTool, 2*maxImage+64)
	if digits, ok := bytes.CutPrefix(image, []byte("«data PNGf")); ok {
		image, err = hex.AppendDecode(nil, bytes.TrimRight(digits, "»\n"))
	}
	if len(image) > maxImage {
		return failure{fmt.Errorf("the clipboard holds more than the limit of %d MB", maxImage>>20)}
	}
	if err == nil && bytes.HasPrefix(image, []byte("\x89PNG")) {
		path, err := tempFile("stet-image-*.png", image)
		if err != nil {
			return failure{fmt.Errorf("cannot save the image: %w", err)}
		}
		return pastedImage(path)
	}
	text, err := output(textTool, MaxSize)
	switch {
	case len(text) > MaxSize:
		return failure{fmt.Errorf("the clipboard holds more than the limit of %d MB", MaxSize>>20)}
	case err != nil:
		return failure{fmt.Errorf("cannot read the clipboard with %s (%w); mention an image's file with @ instead", textTool[0], err)}
	case len(text) == 0:
		return failure{errors.New("the clipboard holds no image or text")}
	}
	return tea.PasteMsg{Content: string(text)}
}

// output runs a command, and reads one byte past limit at most.
func output(argv []string, limit int64) ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), clipboardWait)
	defer cancel()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(pipe, limit+1))
	return data, errors.Join(err, pipe.Close(), cmd.Wait())
}

// attach mentions a pasted image at the caret.
func (e *Editor) attach(path string) {
	text := mention(path) + " "
	if e.caret > 0 && !e.cells[e.caret-1].space() {
		text = " " + text
	}
	e.dismiss()
	e.images = append(e.images, path)
	e.put(e.caret, e.caret, text, false)
}

func removeImages(paths []string, keptText string) error {
	var failed error
	for _, path := range paths {
		if !strings.Contains(keptText, path) {
			failed = errors.Join(failed, os.RemoveAll(path))
		}
	}
	return failed
}
