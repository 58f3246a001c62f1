package embed

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	"github.com/tidwall/gjson"

	"memorize/internal/model"
)

// The ids of XLM-RoBERTa's special tokens. In a user's text, their names are text.
const (
	unigramFirst   = 0
	unigramLast    = 2
	unigramUnknown = 3
)

// unknownScore is ten below the rarest piece's.
const unknownScore = -30.3647518157959

// entryBytes holds where a piece ends, its id and its score.
const entryBytes = 12

// unigram is SentencePiece's tokenizer. It works on the bytes that packUnigram
// makes as they are, since parsing a quarter of a million pieces would take longer than a hook has.
type unigram struct {
	trie, replacements []byte // the normaliser
	entries, pieces    []byte // sorted by piece
}

// packUnigram turns a tokenizer.json into four parts, each after its length.
func packUnigram(text string) ([]byte, error) {
	charsmap, err := base64.StdEncoding.DecodeString(gjson.Get(text, "normalizer.precompiled_charsmap").Str)
	if err != nil {
		return nil, err
	}
	type entry struct {
		piece string
		id    uint32
		score float32
	}
	all := make([]entry, 0, 1<<18)
	for id, pair := range gjson.Get(text, "model.vocab").ForEach {
		if score := pair.Get("1").Num; score != 0 { // only the special tokens have none
			all = append(all, entry{pair.Get("0").Str, uint32(id.Num), float32(score)})
		}
	}
	slices.SortFunc(all, func(a, b entry) int { return strings.Compare(a.piece, b.piece) })
	var entries, pieces []byte
	for _, e := range all {
		pieces = append(pieces, e.piece...)
		for _, number := range []uint32{uint32(len(pieces)), e.id, math.Float32bits(e.score)} {
			entries = binary.LittleEndian.AppendUint32(entries, number)
		}
	}
	trie, replacements, ok := cutSized(charsmap)
	if !ok || len(all) == 0 {
		return nil, errors.New("it is not a Unigram tokenizer")
	}
	var packed []byte
	for _, part := range [][]byte{trie, replacements, entries, pieces} {
		packed = append(binary.LittleEndian.AppendUint32(packed, uint32(len(part))), part...)
	}
	return packed, nil
}

func cutSized(b []byte) (part, rest []byte, ok bool) {
	if len(b) < 4 || int(binary.LittleEndian.Uint32(b)) > len(b)-4 {
		return nil, nil, false
	}
	end := 4 + binary.LittleEndian.Uint32(b)
	return b[4:end], b[end:], true
}

func unpackUnigram(packed []byte) (*unigram, error) {
	u := &unigram{}
	for _, part := range []*[]byte{&u.trie, &u.replacements, &u.entries, &u.pieces} {
		var ok bool
		if *part, packed, ok = cutSized(packed); !ok {
			return nil, errors.New("the prepared tokenizer is cut short")
		}
	}
	return u, nil
}

func (u *unigram) encode(text string) (ids []int64, read float32) {
	ids = []int64{unigramFirst}
	for word := range strings.FieldsSeq(u.normalise(text)) {
		for part := range strings.SplitSeq(strings.TrimPrefix(word, "▁"), "▁") {
			ids = append(ids, u.split("▁"+part)...)
		}
		if len(ids) >= model.MaxTokens-1 {
			ids = ids[:model.MaxTokens-1]
			break
		}
	}
	return append(ids, unigramLast), 1
}

// normalise replaces a short cluster of characters as a whole if it can, and otherwise each by itself.
func (u *unigram) normalise(text string) string {
	var out strings.Builder
	for state := -1; text != ""; {
		var cluster string
		cluster, text, _, state = uniseg.FirstGraphemeClusterInString(text, state)
		if replacement, found := u.replace(cluster); found && len(cluster) < 6 {
			out.Write(replacement)
			continue
		}
		for _, r := range cluster {
			if replacement, found := u.replace(string(r)); found {
				out.Write(replacement)
			} else {
				out.WriteRune(r)
			}
		}
	}
	return out.String()
}

// replace looks for the shortest start of s in a double-array trie, in the layout of darts-clone.
func (u *unigram) replace(s string) (replacement []byte, found bool) {
	unit := func(at uint32) uint32 { return binary.LittleEndian.Uint32(u.trie[4*at:]) }
	offset := func(unit uint32) uint32 { return unit >> 10 << (unit & (1 << 9) >> 6) }
	at := offset(unit(0))
	for _, c := range []byte(s) {
		at ^= uint32(c)
		node := unit(at)
		if c == 0 || node&(1<<31|0xFF) != uint32(c) {
			break
		}
		at ^= offset(node)
		if isLeaf := node>>8&1 == 1; isLeaf {
			replacement, _, _ = bytes.Cut(u.replacements[unit(at)&^(1<<31):], []byte{0})
			return replacement, true
		}
	}
	return nil, false
}

func (u *unigram) number(entry, field int) uint32 {
	return binary.LittleEndian.Uint32(u.entries[entry*entryBytes+4*field:])
}

func (u *unigram) piece(entry int) []byte {
	if entry == 0 {
		return u.pieces[:u.number(0, 0)]
	}
	return u.pieces[u.number(entry-1, 0):u.number(entry, 0)]
}

// eachPrefix calls fn for the pieces with which s starts, the shortest first.
func (u *unigram) eachPrefix(s string, fn func(size int, id int64, score float64)) {
	count := len(u.entries) / entryBytes
	for size := 0; size < len(s); {
		_, more := utf8.DecodeRuneInString(s[size:])
		size += more
		prefix := []byte(s[:size])
		at := sort.Search(count, func(i int) bool { return bytes.Compare(u.piece(i), prefix) >= 0 })
		if at == count || !bytes.HasPrefix(u.piece(at), prefix) {
			return
		}
		if len(u.piece(at)) == size {
			fn(size, int64(u.number(at, 1)), float64(math.Float32frombits(u.number(at, 2))))
		}
	}
}

// split finds the pieces of a word whose scores have the highest sum. Unknown characters in a row are one token.
func (u *unigram) split(word string) (ids []int64) {
	type step struct {
		size  int // 0 until a piece ends here
		id    int64
		total float64
	}
	best := make([]step, len(word)+1)
	for start, r := range word {
		isKnown := false
		offer := func(size int, id int64, score float64) {
			isKnown = isKnown || size == utf8.RuneLen(r)
			if total, end := best[start].total+score, &best[start+size]; end.size == 0 || total > end.total {
				*end = step{size, id, total}
			}
		}
		u.eachPrefix(word[start:], offer)
		if !isKnown {
			offer(utf8.RuneLen(r), unigramUnknown, unknownScore)
		}
	}
	for end := len(word); end > 0; end -= best[end].size {
		if id := best[end].id; id != unigramUnknown || len(ids) == 0 || ids[len(ids)-1] != id {
			ids = append(ids, id)
		}
	}
	slices.Reverse(ids)
	return ids
}
