package files

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/wlynxg/chardet"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// sampleBytes is enough to tell an encoding by.
const sampleBytes = 64 << 10

// Text returns a user's file as UTF-8. A byte order mark decides its encoding, and else the name, if one is given.
// If the encoding was guessed or named, it returns that too.
func Text(content []byte, name string) (text, taken string, err error) {
	if marked, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), content); !bytes.Equal(marked, content) {
		return string(marked), "", nil
	}
	if name == "" && (utf8.Valid(content) || bytes.IndexByte(content, 0) >= 0) {
		return string(content), "", nil
	}
	if name == "" {
		from := max(bytes.IndexFunc(content, func(r rune) bool { return r >= utf8.RuneSelf })-100, 0)
		name = chardet.Detect(content[from:min(from+sampleBytes, len(content))]).Charset
	}
	encoding, err := htmlindex.Get(name)
	if err != nil {
		return "", "", errors.New("its encoding is not known")
	}
	taken, _ = htmlindex.Name(encoding) // it has just been found by one
	text, err = encoding.NewDecoder().String(string(content))
	if err != nil || strings.ContainsRune(text, utf8.RuneError) {
		return "", "", fmt.Errorf("it is not text in %s", taken)
	}
	return text, taken, nil
}
