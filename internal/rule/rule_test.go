package rule

import (
	"strings"
	"testing"

	"memorize/internal/record"
)

func holds(before, line string, unless ...string) bool {
	return Holding(&record.Triggers{Before: []string{before}, Unless: unless}, Commands(line)) != nil
}

func TestWhatACommandMatches(t *testing.T) {
	for before, lines := range map[string]map[string]bool{
		"gh pr create": {
			"git push && gh pr create --fill":                            true,
			"cat body | GH_TOKEN=x /usr/bin/gh pr create":                true,
			"gh -R a/b pr create":                                        true,
			"gh pr --repo=a/b create":                                    true,
			`bash -lc 'cd a; "gh" pr create'`:                            true,
			"sudo -u bob env A=1 timeout 30 gh pr create":                true,
			`url="$(gh pr create)"`:                                      true,
			"if true; then (gh pr \\\n create); fi":                      true,
			"\\gh pr create":                                             true,
			"gh.exe pr create":                                           true,
			`echo "gh pr create"`:                                        false,
			"echo gh pr create":                                          false,
			"ls # gh pr create":                                          false,
			"cat <<EOF\ngh pr create\nEOF":                               false,
			"git commit -m \"$(cat <<'EOF'\nit's gh pr create\nEOF\n)\"": false,
			"gh pr view create":                                          false,
			"gh pr create --help":                                        false,
			"f() { gh pr create; }":                                      false,
			"gh pr create 'unclosed":                                     false,
			"gh pr":                                                      false,
		},
		"git push": {
			"git -C a -c x=y push": true, "git stash push": false, "git --no-pager log push": false, "git commit -m push": false, "git push-all": false,
		},
		"git push --force":      {"git push origin --force": true, "git push --force-with-lease": false, "git push": false},
		"rm -rf":                {"rm -fr a": true, "rm -r -f a": true, "rm -r a": false},
		"go test -tags=e2e":     {"go test -tags e2e ./...": true, "go test -tags=a,e2e": true, "go test -tags=unit": false},
		"gh api repos/a/pulls":  {"gh api -X POST /repos/a/pulls/1/comments": true, "gh api repos/a/issues": false},
		"./deploy.sh":           {"bash scripts/deploy.sh": true, "cat deploy.sh": false, "command -v deploy.sh": false},
		"kubectl apply -n prod": {"kubectl -n prod apply -f x": true, "kubectl apply -n test": false},
		"make test":             {"make V=1 test": true, "bash -c -- 'make test'": true, "make build": false},
		"deploy.sh":             {"bash -euo pipefail deploy.sh": true, "sh -n deploy.sh": false},
		"pytest":                {"uv run --group dev pytest -q": true, "python -m pytest": true, "pip install pytest": false},
	} {
		for line, want := range lines {
			if holds(before, line) != want {
				t.Errorf("%q before %q: want %v", before, line, want)
			}
		}
	}
}

func TestUnlessIsAWordOfTheSameCommand(t *testing.T) {
	for line, want := range map[string]bool{
		"gh pr create --draft":               false,
		"gh pr create --draft=true":          false,
		"gh pr create -wd":                   false,
		"gh pr create --draft=false":         true,
		`gh pr create --title "no --draft"`:  true,
		"gh pr create && echo --draft":       true,
		"gh pr create --draft; gh pr create": true,
	} {
		if holds("gh pr create", line, "--draft", "-d") != want {
			t.Errorf("%q: want %v", line, want)
		}
	}
}

func TestUnlessSeesWhatStandsInFront(t *testing.T) {
	for line, want := range map[string]bool{"uv run pytest": false, "CI=1 pytest": false, "CI=0 pytest": true} {
		if holds("pytest", line, "uv run", "CI=1") != want {
			t.Errorf("%q: want %v", line, want)
		}
	}
}

func TestRedirected(t *testing.T) {
	got := Redirected("cat > a.go <<E\n> no\nE\necho >> \"b c\" 2>/dev/null < in; cd x; ls > d")
	if strings.Join(got, "|") != "a.go|b c" {
		t.Errorf("it gives %q", got)
	}
}

func TestTriggersThatCannotMatchAreRefused(t *testing.T) {
	for want, given := range map[string]record.Triggers{
		"one shell command": {Before: []string{"git add && git commit"}},
		"needs a command":   {Unless: []string{"--draft"}},
		"project's root":    {On: []string{"/home/a/*.go"}},
		"a glob":            {On: []string{"[a"}},
		"200 bytes":         {Before: []string{strings.Repeat("a", 201)}},
	} {
		if _, err := Checked(given); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gives %v", given, err)
		}
	}
}

func FuzzHolding(f *testing.F) {
	f.Add("git push -f", "sudo bash -c 'git -C a push -f' | xargs -n")
	f.Fuzz(func(t *testing.T, before, line string) {
		if holds(before, line) && holds(before, "# "+strings.NewReplacer("\n", " ", "\r", " ").Replace(line)) {
			t.Errorf("%q matches a comment", before)
		}
	})
}
