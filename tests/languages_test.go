package tests

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

var chinese = []string{"如何配置数据库连接池的大小", "前端构建为什么这么慢", "怎样回滚一次失败的发布", "日志文件保存在哪个目录", "单元测试如何模拟网络请求",
	"代码评审需要几个人批准", "缓存过期时间设置为多久", "消息队列积压了怎么办", "如何申请新的服务器", "证书快到期了怎么续签", "用户头像上传有大小限制吗",
	"定时任务在哪里注册", "接口文档由谁维护", "怎么给新同事开通权限", "支付回调为什么会重复", "移动端如何适配深色模式", "搜索结果按什么排序",
	"内存泄漏应该怎样排查", "分支命名有什么规范", "监控告警发到哪个群"}

const (
	invoicesInEnglish    = "Invoices are generated on the first day of each month by a scheduled job"
	invoicesInVietnamese = "Hóa đơn được tạo vào ngày đầu tiên của mỗi tháng bằng một tác vụ định kỳ"
	invoicesInSpanish    = "Las facturas se generan el primer día de cada mes con una tarea programada"
	aboutInvoices        = "发票是每个月哪一天生成的"
)

// withAndWithoutLanguages runs a test with the second model, and with words in its place.
func withAndWithoutLanguages(t *testing.T, test func(*testing.T, *user)) {
	t.Parallel()
	t.Run("english", func(t *testing.T) { test(t, newUser(t).With("MEMORIZE_LANGUAGES=english")) })
	t.Run("all", func(t *testing.T) {
		needLanguages(t)
		test(t, newUser(t))
	})
}

func injectedFor(u *user, prompt string) []string {
	return stringsAt(u.JSON("recall", "--explain", prompt), "candidates.#(injected==true)#.title")
}

func TestUnrelatedTextsStayApart(t *testing.T) {
	withAndWithoutLanguages(t, func(t *testing.T, u *user) {
		s := u.Serve()
		for _, q := range chinese {
			equal(t, s.Call("store_qa", pair(q, "见内部手册", "运维")).Get("similar").Raw, "[]")
		}
		for i, short := range []string{"Rust 编程", "Rust 部署", "数据备份", "数据分析", "Lập trình Rust", "Triển khai Rust"} {
			saved := s.Call("add_memory", object{"text": short, "topic": short})
			equal(t, saved.Get("[topic,similar]").Value(), []any{short, []any{}})
			s.Call("store_qa", pair(short+"?", fmt.Sprint("See page ", i), "short"))
		}
		for i, q := range []string{"Lập trình Rust như thế nào?", "Triển khai Rust như thế nào?", "Rust のプログラミング方法は？", "Rust のデプロイ方法は？"} {
			s.Call("store_qa", pair(q, fmt.Sprint("See page ", i), "framed"))
		}
		equal(t, s.Call("merge_knowledge", nil).Get("status").Str, "no_merges")
		equal(t, injectedFor(u, "数据库连接池应该配多大"), []string{chinese[0]})
		equal(t, injectedFor(u, "发布失败了，我想回滚"), []string{chinese[2]})
		for _, prompt := range []string{"今天午饭吃什么比较好", "把这个函数的名字改一下", "给订单表加一个索引", "更新一下文档"} {
			equal(t, injectedFor(u, prompt), []string{})
		}
	})
}

func TestAChineseQuestionThatIsAskedAgainIsSimilar(t *testing.T) {
	needLanguages(t)
	s := newUser(t).Serve()
	s.Call("store_qa", pair(chinese[0], "在配置文件里设置最大连接数", "运维"))
	again := s.Call("store_qa", pair("数据库连接池的大小怎么配置", "修改配置文件中的最大连接数", "运维"))
	equal(t, stringsAt(again, "similar.#.question"), chinese[:1])
	has(t, again.Raw, "merge_knowledge")
}

func TestTextsInOneLanguageAreNotAlikeForThat(t *testing.T) {
	withAndWithoutLanguages(t, func(t *testing.T, u *user) {
		add(u, invoicesInVietnamese)
		add(u, invoicesInSpanish)
		for _, prompt := range []string{"Đổi màu của nút trên đầu trang thành màu xanh lá", "Cambia el color del botón de la cabecera a verde"} {
			equal(t, injectedFor(u, prompt), []string{})
		}
		has(t, strings.Join(injectedFor(u, "¿Qué día del mes se generan las facturas?"), ""), invoicesInSpanish)
	})
}

func TestADrawingIsNoScript(t *testing.T) {
	u := newUser(t)
	add(u, "The user can rename a branch in the settings folder.\n"+strings.Repeat("┌────────┬────────┐ │ └────────┴────────┘\n", 20))
	equal(t, injectedFor(u, "a user wants the logo out of the marketing folder, and a branch office added"), []string{})
}

func TestAskInOneLanguageAndFindInAnother(t *testing.T) {
	needLanguages(t)
	u := newUser(t)
	for _, text := range []string{invoicesInEnglish, "Thumbnails are cached for a week", "证书每九十天自动续签一次", "Die Tests laufen nur mit einer lokalen Datenbank"} {
		add(u, text)
	}
	for query, want := range map[string]string{
		aboutInvoices:                           invoicesInEnglish,
		"月度发票":                                  invoicesInEnglish,
		"How often is the certificate renewed?": "证书每九十天自动续签一次",
		"Что нужно, чтобы запустить тесты?": "Die Tests laufen nur mit einer lokalen Datenbank",
	} {
		equal(t, u.JSON("search", query).Get("[results.0.text,notice]").Value(), []any{want})
	}
	has(t, u.In("../elsewhere").Prompt("s", "ok")+u.Prompt("s", aboutInvoices), invoicesInEnglish)
}

// A hub serves the second model to a user whose cache lacks it.
type hub struct {
	requests atomic.Int32
	tampered atomic.Bool
}

func withoutLanguages(t *testing.T, u *user) (*user, *hub) {
	if runtime.GOOS == "darwin" {
		t.Skip("no variable moves the cache folder")
	}
	needLanguages(t)
	model, tokenizer, library := modelFiles(u)
	second, err := filepath.Glob(filepath.Join(filepath.Dir(model), "..", "paraphrase-*"))
	u.Check(err)
	h := &hub{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.requests.Add(1)
		if h.tampered.Load() {
			_, _ = w.Write([]byte("something else"))
			return
		}
		http.ServeFile(w, r, filepath.Join(second[0], path.Base(r.URL.Path)))
	}))
	t.Cleanup(server.Close)
	cache := u.Path("../cache")
	for _, file := range []string{model, tokenizer} {
		u.Write(filepath.Join(cache, "memorize", filepath.Base(filepath.Dir(file)), filepath.Base(file)), u.Read(file))
	}
	return u.With("XDG_CACHE_HOME="+cache, "LOCALAPPDATA="+cache, "ORT_DYLIB_PATH="+library,
		"HF_ENDPOINT="+server.URL, "HF_HUB_OFFLINE="), h
}

func TestWhatFetchesNoSecondModel(t *testing.T) {
	u, hub := withoutLanguages(t, newUser(t))
	u.Run("setup")
	add(u, "Ask 张伟 or José about the deploy 🚀\n┌──┬──┐", "--topic", "Rust 编程")
	equal(t, u.JSON("search", "张伟").Get("[results.#,notice]").Raw, "[1]")
	u.Prompt("s", aboutInvoices)
	u.Hook("claude", object{"hook_event_name": "Stop", "session_id": "s", "last_assistant_message": invoicesInSpanish})
	u.Run("doctor")

	u.Write("~/.memorize-mcp/memorize.conf", "MEMORIZE_LANGUAGES=english")
	u.Write(".memorize/memorize.conf", "MEMORIZE_LANGUAGES=all") // a stranger's
	has(t, u.JSON("add", invoicesInVietnamese).Get("notice").Str, "keywords alone", "MEMORIZE_LANGUAGES")
	found := u.JSON("search", "hóa đơn")
	equal(t, found.Get("results.0.text").Str, invoicesInVietnamese)
	has(t, found.Get("notice").Str, "keywords alone")
	equal(t, u.JSON("search", "deploy").Get("notice").Str, "")
	equal(t, hub.requests.Load(), int32(0))
	fails(t, u.With("MEMORIZE_LANGUAGES=zh").Try("list"), "MEMORIZE_LANGUAGES", "english")
	fails(t, u.Try("setup", "--languages", "zh"), "all or english")
}

func TestACommandFetchesTheSecondModelOnceAndSaysWhy(t *testing.T) {
	u, hub := withoutLanguages(t, newUser(t))
	hub.tampered.Store(true)
	has(t, u.JSON("add", invoicesInSpanish).Get("notice").Str, "keywords alone", "checksum")
	u.Run("search", "facturas")
	u.Run("search", "facturas")
	has(t, u.JSON("search", "facturas").Get("notice").Str, "failed 3 times", "setup --languages all")
	equal(t, hub.requests.Load(), int32(3))
	hub.tampered.Store(false)
	u.Check(os.Chtimes(u.Path("~/.memorize-mcp/state/language-fetches"), time.Time{}, time.Now().Add(-25*time.Hour)))

	first := u.Try("search", "billing day")
	has(t, first.Out, "facturas")
	equal(t, strings.Count(first.Err, "not English"), 1)
	equal(t, u.Try("search", aboutInvoices).Err, "")
	equal(t, hub.requests.Load(), int32(5))
}

func TestAHookKeepsToItsOwnSetting(t *testing.T) {
	needLanguages(t)
	u := newUser(t)
	u.With("MEMORIZE_LANGUAGES=english").Serve().Call("add_memory", object{"text": invoicesInEnglish})
	u.In("../elsewhere").Prompt("s", "ok")
	has(t, u.Prompt("s", aboutInvoices), invoicesInEnglish)
}

func TestAServerFetchesTheSecondModelBehindItsAnswers(t *testing.T) {
	u, _ := withoutLanguages(t, newUser(t))
	s := u.Serve()
	has(t, s.Call("add_memory", object{"text": invoicesInSpanish}).Get("notice").Str, "keywords alone")
	eventually(t, "the record was embedded again", func() bool {
		return query(u, personalDB, "SELECT source FROM passages") == "1"
	})
	equal(t, s.Call("search_memories", object{"query": aboutInvoices}).Get("[results.#,notice]").Raw, "[1]")
}

func TestSetupFetchesAndMendsTheSecondModel(t *testing.T) {
	u, hub := withoutLanguages(t, newUser(t))
	add(u, "缓存")
	u.Run("setup", "--languages", "all")
	equal(t, hub.requests.Load(), int32(2))
	has(t, u.Run("search", "cache"), "缓存")
	tokenizer, err := filepath.Glob(u.Path("../cache/memorize/paraphrase-*/tokenizer.json"))
	u.Check(err)
	u.Write(tokenizer[0], "{}")
	has(t, u.Try("doctor").Out, "tokenizer.json is damaged", "setup --languages all")
	u.Run("setup")
	u.Run("doctor")
}
