package terms_test

import (
	"testing"

	"memorize/internal/terms"
)

func TestWhatIsForeign(t *testing.T) {
	for _, c := range []struct {
		is, mayBe bool
		texts     []string
	}{
		{true, true, []string{
			"为什么 cleanup 要检查 session 的状态",
			"デプロイの手順",
			"배포는 화요일에 합니다",
			"Ошибка подключения",
			"Đổi màu của nút trên đầu trang",
			"Cambia el color del botón de la cabecera",
			"warum ist der build so langsam",
			"L'export échoue quand le disque est plein",
		}},
		{false, true, []string{"Rust 编程", "连接池", "céntimos", "Bitte committen", "Reviewers: 张伟, 李娜, 王芳"}},
		{false, false, []string{
			"",
			"🚀 ✅ → ┌──┬──┐ │ └──┴──┘",
			"Ask 张伟, José Muñoz or Дмитрий about the deploy",
			"ps aux | grep node && du -sh .\nps aux | grep go",
			"Supported locales: en, de, es, fr",
			"Fonts: Open Sans, Noto Sans; regions: Los Angeles, Las Vegas",
			"Owner: Jan van der Meer",
			"Get 12 µs/op, Put 40 µs/op",
			"tests fail again (ノಠ益ಠ)ノ彡┻━┻",
			"The café page shows a résumé",
			"θ = π / 2, in 30 µs",
			"Convert the DER file with os and de",
			"for el in y: print(e, w, z)",
			`The button says "提交订单" when the locale is Chinese, and it overflows`,
		}},
	} {
		for _, s := range c.texts {
			if terms.IsForeign(s) != c.is || terms.MayBeForeign(s) != c.mayBe {
				t.Errorf("%q: foreign %v, maybe %v", s, terms.IsForeign(s), terms.MayBeForeign(s))
			}
		}
	}
}
