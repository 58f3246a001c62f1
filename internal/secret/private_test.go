package secret_test

import (
	"testing"

	"memorize/internal/secret"
)

func TestAScreenHidesPrivateTextAndItsRepeats(t *testing.T) {
	for _, c := range []struct{ said, later, want string }{
		{"", "a <private>b <PRIVATE>c</private> d</private > e", "a  e"},
		{"", `a <private why="pay">b`, "a "},
		{"", "the `<private>` tag, a </private>, and ssh -i <private key>", "the `<private>` tag, a </private>, and ssh -i <private key>"},
		{"<private>hunter</private>", "Hunter it is", "[private] it is"},
		{"<private>the office closes down in spring</private>", "So the OFFICE closes\ndown in spring.", "So [private]."},
		{"<private>she earns 91,000 at ada@shop.example</private>", "91,000 goes to ada@shop.example", "[private] goes to [private]"},
		{"Use Postgres <private>as Postgres pays Bob</private>", "Postgres suits Bob", "Postgres suits [private]"},
		{"<private>张三</private>", "张三的发票", "[private]的发票"},
		{"", "use Key<Private> to sign", "use Key<Private> to sign"},
		{"<private>project zebra</private>", "zebra is not in it", "[private] is not in it"},
		{"<private>Fix the date. Ask Wu for 731 now.</private>", "Fix it for WU: 731", "Fix it for [private]"},
		{"<private>he wants 91000 on card 4539 1488 0343</private>", "$91,000 to 453914880343", "$[private] to [private]"},
		{"<private>王建国，他下个月离职</private>", "通知王建国", "通知[private]"},
		{"<private>it is for marguerite who left us</private>", "Marguerite's desk", "[private]'s desk"},
		{"<private>Zebrafrost</private>", "see zebrafrostClient", "see [private]"},
		{"<private>the</private>", "the end", "the end"},
	} {
		var screen secret.Screen
		screen.Note(c.said)
		if got := screen.Hide(c.later); got != c.want {
			t.Errorf("after %q, %q gives %q", c.said, c.later, got)
		}
	}
}

func TestPrivateTextLeavesEveryMemberOfJSON(t *testing.T) {
	var found secret.Found
	got, err := found.JSON("", `{"a": "call 555-0131", "text": "it is <private>555-0131</private>", "z": ["<private>text</private>ok"]}`)
	if want := `{"a":"call [private]","text":"it is","z":["ok"]}`; got != want || err != nil {
		t.Errorf("got %s and %v", got, err)
	}
}
