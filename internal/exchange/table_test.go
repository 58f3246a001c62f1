package exchange

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/htmlindex"
)

func wantItems(t *testing.T, f *File, err error, want ...string) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, item := range f.Items {
		got = append(got, summary(item))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestEveryCellOfARowIsInItsRecord(t *testing.T) {
	f, err := read(t, "a.csv", "Service,Environment,Notes,Status\nbilling,staging,Restart it,Active\nmail,,Use FTP,Out of date\n")
	wantItems(t, f, err, "|||Service: billing\nEnvironment: staging\nStatus: Active\n\nRestart it", "|||(Out of date) Service: mail\n\nUse FTP")
}

func TestAStatusMaySayThatAnOldRowStillHolds(t *testing.T) {
	f, err := read(t, "a.csv", "Notes,Status\nUse SSH,Old but still valid\nUse FTP,Old\n")
	wantItems(t, f, err, "|||Use SSH\n\nStatus: Old but still valid", "|||(Old) Use FTP")
}

func TestADateThatCannotBeReadIsText(t *testing.T) {
	f, err := read(t, "a.csv", "Notes,Date\nUse SSH,Q3 2025\n")
	wantItems(t, f, err, "|||Date: Q3 2025\n\nUse SSH")
}

// openpyxl wrote the workbook: a sheet of prose, one with a title, rich text, formats and a merged cell, and one that begins at B2.
func TestAWorkbookIsItsSheets(t *testing.T) {
	content, err := os.ReadFile("testdata/book.xlsx")
	if err != nil {
		t.Fatal(err)
	}
	f, err := read(t, "a.xlsx", string(content))
	wantItems(t, f, err, "2026-01-02||How?|(Outdated) Run make now\n\nSheet: FAQ\nShare: 25%",
		"||Account?|(Outdated) 12345678901234\n\nSheet: FAQ", "||Wait?|(struck out) 48h0m0s\n\nSheet: FAQ\nShare: 00501",
		"|||Sheet: 术语\nTerm: MRR\n\n每月收入")
	if len(f.Notices) != 1 || !strings.Contains(f.Notices[0], "About") {
		t.Error("the notices are", f.Notices)
	}
	if _, err := read(t, "a.xlsx", zipped("xl/workbook.xml", "<x")); err == nil || !strings.Contains(err.Error(), "damaged workbook") {
		t.Error("a damaged one gives", err)
	}
}

func TestATableIsReadInItsEncoding(t *testing.T) {
	for _, c := range []struct{ encoding, named, text string }{
		{"windows-1252", "", "It’s Renée’s, for 5 €"},
		{"gbk", "", "发布之前必须先通知支付团队"},
		{"gbk", "gbk", "张伟"},
		{"utf-16le", "utf-16le", "plain"},
	} {
		encoding, _ := htmlindex.Get(c.encoding)
		content, _ := encoding.NewEncoder().String("text\r\n" + `"` + c.text + "\"\r\n")
		path := filepath.Join(t.TempDir(), "a.csv")
		b := Batch{Encoding: c.named}
		if err := errors.Join(os.WriteFile(path, []byte(content), 0o600), b.Add(path, "")); err != nil {
			t.Fatal(err)
		}
		wantItems(t, b.Files[0], nil, "|||"+c.text)
		if !strings.Contains(b.Files[0].Notices[0], "as "+c.encoding) {
			t.Error("it says", b.Files[0].Notices)
		}
	}
}
