package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/files/realpath"
	"stet/internal/text/plain"
)

// A keeper is a small process that outlives stet just long enough to clean up, however stet ends: it waits for the
// end of a pipe that only stet holds. On Linux it also owns the network and the process table that commands start
// from, so its end is theirs.
type keeper struct {
	dir    string // holds the temporary folder, and files to mount
	pid    int    // whose namespaces commands enter
	userNS bool
	leash  io.Closer
	done   chan struct{}
}

// keeperScript takes the keeper's folder, the project, the repository and the command to wait for. It goes by
// that command's two lines, not its exit: a namespace lasts until the host's init has reaped the orphans of killed
// commands, which in a container may be never. A killed stet may lose its pipe a moment before its lock, hence the wait.
const keeperScript = `dir=$1 root=$2 git=$3; shift 3
trap '' HUP INT TERM
exec 5<&0
{ read -r && echo '{}' && read -r; } < <("$@" <&5)
exec >/dev/null 2>&1
flock -w 0.5 "$root" find "$root" -maxdepth 1 -type d -perm -1000 -empty \( -name .stet -o -name .mcp.json \) -delete
[ -z "$git" ] || rm -f "$git/commondir"
rm -rf "$dir" || { chmod -R u+rwx "$dir"; rm -rf "$dir"; }`

// idle waits for the end of the pipe. As the first process of a namespace, bash also reaps the orphans.
var idle = []string{"bash", "-c", `echo; read -r; echo`}

func startKeeper(root string) (*keeper, error) {
	if runtime.GOOS == "darwin" {
		k, err := launch(root, append([]string{seatbelt, "-p", profile(view{})}, idle...))
		if err != nil {
			return nil, fmt.Errorf("sandbox-exec does not work here (%w); it cannot be used from inside another sandbox", err)
		}
		return k, nil
	}
	for _, need := range [][2]string{{"bwrap", "bubblewrap"}, {"nsenter", "util-linux"}} {
		if _, err := exec.LookPath(need[0]); err != nil {
			return nil, fmt.Errorf("%s is not installed: install the %s package (apt install %[2]s, dnf install %[2]s)", need[0], need[1])
		}
	}
	// Root keeps its right to other users' files only outside a user namespace, but in a container it may need one.
	if os.Geteuid() == 0 {
		if k, err := startBubblewrap(root, false); err == nil {
			return k, nil
		}
	}
	k, err := startBubblewrap(root, true)
	if err != nil {
		return nil, fmt.Errorf("bubblewrap does not work here (%w): allow user namespaces, on Ubuntu with the "+
			"bwrap-userns-restrict profile of AppArmor, in a container through its security options", err)
	}
	return k, nil
}

func startBubblewrap(root string, userNS bool) (*keeper, error) {
	args := []string{"bwrap", "--info-fd", "3", "--unshare-net", "--unshare-pid", "--as-pid-1", "--dev-bind", "/", "/", "--proc", "/proc"}
	if userNS {
		args = append(args, "--unshare-user")
	}
	k, err := launch(root, append(args, idle...))
	if err != nil {
		return nil, err
	}
	k.userNS = userNS
	trial := k.enter([]string{"--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "true"})
	if out, err := trial.CombinedOutput(); err != nil {
		k.stop()
		return nil, fmt.Errorf("%w: %s", err, plain.Line(string(out), 200))
	}
	return k, nil
}

// launch starts a keeper around a command, and waits for its empty JSON object, the sign that it is ready.
func launch(root string, command []string) (*keeper, error) {
	dir, err := os.MkdirTemp("", "stet-sandbox-")
	if err != nil {
		return nil, err
	}
	k := &keeper{dir: realpath.Of(dir), done: make(chan struct{})}
	var stderr bytes.Buffer
	cmd := exec.Command("bash", append([]string{"-c", keeperScript, "stet-sandbox", k.dir, root, findRepository(root).common}, command...)...)
	cmd.Dir, cmd.Env, cmd.Stderr = "/", []string{"PATH=" + os.Getenv("PATH")}, &stderr
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setsid: true}, 10*time.Millisecond
	leash, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err = errors.Join(inErr, outErr, k.furnish()); err == nil {
		cmd.ExtraFiles = []*os.File{cmd.Stdout.(*os.File)}
		err = cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	k.leash = leash
	err = k.await(out)
	go func() {
		_ = cmd.Wait()
		close(k.done)
	}()
	if err != nil {
		k.stop()
		return nil, errors.New(plain.Line(stderr.String(), 200))
	}
	return k, nil
}

func (k *keeper) await(out io.Reader) error {
	for decoder := jsontext.NewDecoder(out); ; {
		var info struct {
			PID int `json:"child-pid"`
		}
		if err := json.UnmarshalDecode(decoder, &info); err != nil || info.PID == 0 {
			return err
		}
		k.pid = info.PID
	}
}

func (k *keeper) temp() string { return filepath.Join(k.dir, "tmp") }

// blank is a folder that git neither lists nor cleans away.
func (k *keeper) blank() string { return filepath.Join(k.dir, "blank") }

func (k *keeper) empty() string { return filepath.Join(k.dir, "empty") }

func (k *keeper) furnish() error {
	return errors.Join(os.Mkdir(k.temp(), 0o700), os.Mkdir(k.blank(), 0o700),
		os.WriteFile(k.blank()+"/.gitignore", []byte("*\n"), 0o600), os.WriteFile(k.empty(), nil, 0o600))
}

// enter runs bubblewrap inside the keeper's namespaces. The command gets a process table of its own, whose first
// process stays in the caller's process group and takes all the others with it.
func (k *keeper) enter(args []string) *exec.Cmd {
	all := []string{"--target", strconv.Itoa(k.pid), "--mount", "--net", "--pid"}
	if k.userNS {
		all = append(all, "--user", "--preserve-credentials")
	}
	all = append(all, "bwrap", "--unshare-pid", "--unshare-ipc")
	if os.Geteuid() == 0 {
		// Enough to work on other users' files and to serve on port 80, and not enough to undo a mount.
		all = append(all, strings.Fields("--cap-drop ALL --cap-add CAP_DAC_OVERRIDE --cap-add CAP_FOWNER --cap-add CAP_CHOWN --cap-add CAP_NET_BIND_SERVICE")...)
	}
	return exec.Command("nsenter", append(all, args...)...)
}

func (k *keeper) ended() bool {
	select {
	case <-k.done:
		return true
	default:
		return false
	}
}

func (k *keeper) stop() {
	_ = k.leash.Close()
	<-k.done
}

// enterArguments make nsenter join the sandbox's network.
func (k *keeper) enterArguments() []string {
	args := []string{"--target", strconv.Itoa(k.pid), "--net"}
	if k.userNS {
		args = append(args, "--user", "--preserve-credentials")
	}
	return args
}
