package secrets

import "testing"

func TestBackupsAndSwapFilesAreLearned(t *testing.T) {
	// A swap file keeps lines last to first, between binary data. An undo file puts its length before each.
	const swap = "b0VIM 9.0\x00\x00\x10\xff\xfeana\x00\x00laptop\x00\x00ad\x00\x00\xd2\x0fPORT=8123\x00DB_PASSWORD=in-a-swap-file\x00# settings\x00"
	const undo = "Vim\x9fUnDo\xe5\x00\x03\x00\x00\x00#DB_PASSWORD=in-an-undo-file-of-vims\x00\x00\x00\x22API_TOKEN=after-a-printable-length\xf5\x18"
	s, _ := withFiles(t,
		"..env.swp", swap, "api/.prod.env.un~", undo, "#.env#", "DB_PASSWORD=autosaved-one", "prod.env~", "DB_PASSWORD=tilde-backup",
		".netrc.bak", "machine example.com login ana password netrc-backup", ".pgpass.1", "db:5432:shop:ana:pgpass-backup",
		"prod.tfvars.orig", `db_password = "merge-leftover"`, ".secrets.toml.swo", "\x00token = \"toml-swap-one\"\x00",
		".notes.txt.swp", "\x00DB_PASSWORD=ordinary-file\x00", "env.go.bak", "DB_PASSWORD=ordinary-code")
	check(t, s, "«in-a-swap-file» «in-an-undo-file-of-vims» «after-a-printable-length» «autosaved-one» «tilde-backup» «netrc-backup» «pgpass-backup» "+
		"«merge-leftover» «toml-swap-one» ordinary-file ordinary-code 8123 laptop settings")
}
