package terms_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"memorize/internal/terms"
)

func TestTermKeys(t *testing.T) {
	for _, c := range []struct{ name, in, want string }{
		{"nothing", "", ""},
		{"punctuation", "... -- !", ""},
		{"stop words", "How do I reset the cache?", "reset cach"},
		{"one key for all inflections", "Cache caches cached caching", "cach"},
		{"plurals", "queries tests class status", "queri test class status"},
		{"doubled letters", "running stopped calling passed", "run stop call pass"},
		{"short words", "bus red ring", "bus red ring"},
		{"humps and digits", "parseHTTPDate2", "parsehttpdate2 pars http date 2"},
		{"an acronym's plural", "URLs", "url"},
		{"one key for all spellings", "max_depth max-depth maxDepth", "maxdepth max depth"},
		{"a stop word in an identifier", "is_open", "isopen open"},
		{"versions stay apart", "1.23 12.3", "1·23 1 23 12·3 12 3"},
		{"a full stop joins nothing", "Use git. Push", "use git push"},
		{"languages named by signs", "C C++ C#", "c c＋ c＃"},
		{"full-width letters", "ＳＱＬ", "sql"},
		{"accents", "cafe\u0301 café Cafe", "cafe"},
		{"letters with a stroke", "Đổi Straße", "doi strass"},
		{"words that a simpler stemmer parts", "cookie cookies add added embed embedding", "cooki add emb"},
		{"Russian inflections", "ошибка ошибки ошибкой", "ошибк"},
		{"programs in Chinese", "先写入 es 再同步 IM", "先 先写 写 写入 入 es 再 再同 同 同步 步 im"},
		{"half-width kana", "ｶﾅ", "カ カナ ナ"},
		{"another language's stop words", "der Server und die Datenbank", "server datenbank"},
		{"the same letters in English", "die if the DER file is bad", "die der file bad"},
		{"Chinese", "数据库", "数 数据 据 据库 库"},
		{"no pair across a function word", "如何清理的缓存", "清 清理 理 缓 缓存 存"},
		{"mixed scripts", "用git提交", "用 git 提 提交 交"},
		{"a word of over 100 bytes", strings.Repeat("x", 101) + " git", "git"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var keys []string
			for _, term := range terms.Of(c.in) {
				keys = append(keys, term.Key)
			}
			if got := strings.Join(keys, " "); got != c.want {
				t.Errorf("Of(%q) has the keys %q, want %q", c.in, got, c.want)
			}
		})
	}
}

func TestTermsKeepTheirSpelling(t *testing.T) {
	want := []terms.Term{
		{Key: "fix", Word: "Fixing"},
		{Key: "errtimeout", Word: "ERR_TIMEOUT", Exact: true},
		{Key: "err", Word: "ERR"},
		{Key: "timeout", Word: "TIMEOUT"},
	}
	if diff := cmp.Diff(want, terms.Of("Fixing ERR_TIMEOUT")); diff != "" {
		t.Error(diff)
	}
}

func TestExactTerms(t *testing.T) {
	for word, want := range map[string]bool{
		"E0502":         true,
		"v1.26.8":       true,
		"max_depth":     true,
		"getUserName":   true,
		"utf8":          false,
		"1.26.8":        false,
		"my_var":        false,
		"JavaScript":    false,
		"out-of-memory": false,
		"configuration": false,
	} {
		if got := terms.Of(word)[0].Exact; got != want {
			t.Errorf("%q: Exact is %v, want %v", word, got, want)
		}
	}
}

func TestTermWorth(t *testing.T) {
	for key, want := range map[string]float64{"git": 1, "é": 1, "数": 0.2, "数据": 0.6} {
		if got := (terms.Term{Key: key}).Worth(); got != want {
			t.Errorf("%q is worth %v, want %v", key, got, want)
		}
	}
}
