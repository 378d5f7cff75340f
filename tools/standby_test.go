package tools

import (
	"regexp"
	"strings"
	"testing"

	"stet/internal/config"
	"stet/tools/sandbox"
)

// warmed has a standby waiting for the next script.
func (r *boxFixture) warmed() *standby {
	r.Helper()
	r.needsWatcher()
	r.script("true").says()
	r.Warm()
	r.AwaitWarm()
	next := r.standbys.waiting[sandbox.Project]
	if next == nil {
		r.Fatal("no standby was set up")
	}
	return next
}

func (s *standby) served() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.job != nil
}

func TestSandboxStandbyRunsACommandAsANewSandboxWould(t *testing.T) {
	t.Setenv("BASH_FUNC_greet%%", "() {  echo hello\n}")
	t.Setenv("odd.name", "it's\n'odd'")
	r := newBoxFixture(t, nil).open(config.ModeAuto).answers(Once)
	command := "touch made; greet; env | sort; echo \"$0 $- $$ it's \\\\ \x01é\"; cat; umask\nno-such-program; exit 3 # " +
		strings.Repeat("'", 30_000)
	ownValues := regexp.MustCompile(`(?im)^(STET_COMMAND|(https?|all)_proxy)=.*$`)
	cold := r.bash(command).fails("hello", "odd.name=it's", "line 2: no-such-program", "[exit 3]")
	next := r.warmed()
	warm := r.bash(command).fails()
	if !next.served() || ownValues.ReplaceAllString(cold.Text, "$1") != ownValues.ReplaceAllString(warm.Text, "$1") {
		t.Errorf("the standby served: %v. A new sandbox gave:\n%s\nand the standby:\n%s", next.served(), cold.Text, warm.Text)
	}
}

func TestSandboxStandbyIsGuarded(t *testing.T) {
	r := newBoxFixture(t, map[string]string{"deep/.env": planted}).open(config.ModeAuto)
	next := r.warmed()
	r.script("cat deep/.env").lacks(planted).blocked("reading deep/.env")
	if !next.served() {
		t.Error("the standby was not used")
	}
}

func TestSandboxStandbyIsDroppedOnceItsViewIsOutOfDate(t *testing.T) {
	for name, change := range map[string]string{
		"a new secret":         "echo " + planted + " > .env.local",
		"a replaced secret":    "cp -p .env new && mv new .env",
		"a replaced setting":   "git config user.name Other",
		"a replaced folder":    "rm -r .git/hooks && mkdir .git/hooks",
		"a replaced project":   "cd .. && mv app old && cp -a old app",
		"a removed repository": "rm -rf .git",
	} {
		t.Run(name, func(t *testing.T) {
			r := newBoxFixture(t, map[string]string{".env": planted})
			r.person("git init -q && mkdir -p .git/hooks")
			next := r.open(config.ModeAuto).warmed()
			r.person(change)
			r.script("echo new > made; cat .env* || true").says().lacks(planted)
			r.holds("made", "new\n")
			if next.served() {
				t.Error("the standby was used")
			}
			<-next.Done
		})
	}
}

func TestSandboxStandbyThatHasEndedIsPassedOver(t *testing.T) {
	r := newBoxFixture(t, nil).open(config.ModeAuto)
	r.warmed().Stop()
	r.script("echo fine").says("fine")
	next := r.warmed()
	t.Setenv("ADDED", "later")
	r.script("echo $ADDED").says("later")
	<-next.Done
}

func TestSandboxStandbyServesTheFirstCommand(t *testing.T) {
	r := newBoxFixture(t, nil).open(config.ModeAuto)
	r.needsWatcher()
	r.Warm()
	r.warmFirst()
	next := r.standbys.waiting[sandbox.Project]
	r.script("echo fine").says("fine")
	if next == nil || !next.served() {
		t.Error("no standby served it")
	}
}
