package project_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"memorize/internal/project"
)

func repository(t *testing.T, origin string) string {
	dir := project.Resolve(t.TempDir())
	for _, args := range [][]string{{"init", "-q"}, {"remote", "add", "origin", origin}} {
		if out, err := exec.Command("git", append([]string{"-C", dir}, args...)...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	return dir
}

func home(t *testing.T, files map[string]string) string {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for name, text := range files {
		path := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return home
}

func TestEverySpellingOfAnOriginHasOneName(t *testing.T) {
	state := home(t, map[string]string{
		".gitconfig": "[url \"git@git.example:\"]\n insteadOf = ex:\n" +
			"[url \"https://mirror.example/forge/\"]\n insteadOf = https://forge.example/\n",
		".ssh/config": "Host work git.example-work\n HostName git.example\nHost forge.example\n HostName 192.0.2.1\n",
	})
	const azure = "dev.azure.com/acme/my shop/_git/api"
	want := map[string]string{
		"https://me:pw@Git.Example/Acme/shop.git/":           "git.example/acme/shop",
		"ssh://git@git.example:2222/acme/shop":               "git.example/acme/shop",
		"ex:acme/shop":                                       "git.example/acme/shop",
		"https://forge.example/acme/shop":                    "forge.example/acme/shop",
		"git@forge.example:acme/shop":                        "forge.example/acme/shop",
		"https://acme@dev.azure.com/acme/My%20Shop/_git/api": azure,
		"git@ssh.dev.azure.com:v3/acme/My%20Shop/api":        azure,
		"https://acme.visualstudio.com/My%20Shop/_git/api":   azure,
		"acme@vs-ssh.visualstudio.com:v3/acme/My%20Shop/api": azure,
	}
	if _, err := exec.LookPath("ssh"); err == nil {
		want["work:acme/shop.git"] = "git.example/acme/shop"
		want["git@git.example-work:acme/shop.git"] = "git.example/acme/shop"
	}
	for origin, name := range want {
		if got := project.Find(repository(t, origin)).Names(state); got[0] != name {
			t.Errorf("%s is %q", origin, got)
		}
	}
	// The first release named a project by its origin as it is written.
	if got := project.Find(repository(t, "ex:acme/shop")).Names(state); !slices.Contains(got, "ex/acme/shop") {
		t.Errorf("the names are %q", got)
	}
}

func TestACopyIsAnotherProject(t *testing.T) {
	state := home(t, nil)
	dir := repository(t, "https://git.example/acme/template")
	project.Find(dir).Names(state)
	copied := filepath.Join(project.Resolve(t.TempDir()), "copy")
	if err := os.CopyFS(copied, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}
	if _, err := project.Find(copied).Git("remote", "remove", "origin"); err != nil {
		t.Fatal(err)
	}
	if got := project.Find(copied).Names(state); !slices.Equal(got, []string{copied}) {
		t.Errorf("the names are %q", got)
	}
}
