package terms

import (
	"slices"
	"sync"
)

// filler is what a prompt says when it only tells the agent to go on.
var filler = sync.OnceValue(func() []Term {
	return Of("ok okay k yes yeah yep y nope sure fine good great nice perfect cool thanks thank thx " +
		"continue proceed go ahead keep going carry next done stop wait try retry now let lets looks sounds lgtm " +
		"hi hello hey " +
		"好 行 是 对 嗯 继续 谢谢 请 多谢 没问题 你好")
})

// IsFiller reports whether a prompt has nothing to recall by.
func IsFiller(prompt string) bool {
	return len(prompt) < 200 && !slices.ContainsFunc(Of(prompt), func(t Term) bool {
		return !slices.ContainsFunc(filler(), func(f Term) bool { return f.Key == t.Key })
	})
}
