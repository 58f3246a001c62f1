package exchange

import (
	"archive/zip"
	"encoding/csv"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tealeg/xlsx/v3"
)

// maxWorkbookBytes is of the unpacked sheets, which take some twenty times that in memory.
const maxWorkbookBytes = 64 << 20

// readWorkbook takes each sheet as the table that Excel would save of it.
func (f *File) readWorkbook(archive *zip.Reader) (err error) {
	var size uint64
	for _, member := range archive.File {
		if strings.HasSuffix(member.Name, ".xml") {
			size += min(member.UncompressedSize64, maxWorkbookBytes+1)
		}
	}
	if size > maxWorkbookBytes {
		return fmt.Errorf("%s is over the limit of %d MB unpacked; save it as CSV", f.Name, maxWorkbookBytes>>20)
	}
	defer func() {
		if cause := recover(); cause != nil { // the library trusts a workbook's numbers
			err = fmt.Errorf("%s is a damaged workbook: %v", f.Name, cause)
		}
	}()
	book, err := xlsx.ReadZipReader(archive)
	if err != nil {
		return fmt.Errorf("%s is a damaged workbook: %w", f.Name, err)
	}
	contents := make([]string, len(book.Sheets))
	for i, sheet := range book.Sheets {
		if contents[i], err = asCSV(sheet, book.Date1904); err != nil {
			return fmt.Errorf("%s is a damaged workbook: %w", f.Name, err)
		}
		if openTable(contents[i], maxTitleRows) != nil {
			f.sheets++
		}
	}
	var left []error
	for i, sheet := range book.Sheets {
		cells := strings.FieldsFunc(contents[i], func(r rune) bool { return r == ',' || r == '\n' })
		if len(cells) == 0 {
			continue
		}
		if err := f.readTable(contents[i], sheet.Name); errors.As(err, new(noTable)) {
			left = append(left, err)
			f.IsIncomplete = f.IsIncomplete || sheet.MaxCol > 1 && sheet.MaxRow > 1
			f.Notices = append(f.Notices, "left out the sheet "+sheet.Name+" of "+f.Name+", which is no table with a known header")
		} else if err != nil {
			return err
		}
	}
	if len(f.Items)+len(f.Problems) == 0 {
		return append(left, fmt.Errorf("%s is empty", f.Name))[0]
	}
	return nil
}

// asCSV repeats a merged cell in each of its rows.
func asCSV(sheet *xlsx.Sheet, from1904 bool) (string, error) {
	var content strings.Builder
	out := csv.NewWriter(&content)
	merged := map[[2]int]string{}
	err := sheet.ForEachRow(func(row *xlsx.Row) error {
		var cells []string
		err := row.ForEachCell(func(cell *xlsx.Cell) error {
			x, y := cell.GetCoordinates()
			value := annotated(cell, shown(cell, from1904)) + merged[[2]int{x, y}]
			for below := 1; below <= min(cell.VMerge, sheet.MaxRow); below++ {
				merged[[2]int{x, y + below}] = value
			}
			cells = append(cells, value)
			return nil
		})
		return errors.Join(err, out.Write(cells))
	})
	out.Flush()
	return content.String(), err
}

// annotated adds to a cell's text what its looks and its link say.
func annotated(cell *xlsx.Cell, value string) string {
	if value == "" {
		return ""
	}
	if link := cell.Hyperlink.Link; strings.HasPrefix(link, "http") && link != value {
		value += " (" + link + ")"
	}
	if cell.GetStyle().Font.Strike {
		return "(struck out) " + value
	}
	return value
}

// shown is a cell as Excel shows it, except that a date has no locale's order, and a long number keeps its digits.
func shown(cell *xlsx.Cell, from1904 bool) string {
	isNumber := cell.Type() == xlsx.CellTypeNumeric && cell.Value != ""
	number, _ := cell.Float() // it counts only for a number
	if isNumber && strings.HasPrefix(strings.ToLower(cell.NumFmt), "[h") {
		return (time.Duration(number*24*60*60+0.5) * time.Second).String() // the library would drop the days
	}
	if isNumber && len(cell.NumFmt) > 1 && strings.Trim(cell.NumFmt, "0") == "" {
		return fmt.Sprintf("%0*.0f", len(cell.NumFmt), number)
	}
	if at, err := cell.GetTime(from1904); isNumber && err == nil && cell.IsTime() && at.Year() > 1904 {
		return strings.TrimSuffix(at.Round(time.Second).Format(time.DateTime), " 00:00:00")
	}
	if digits, err := cell.GeneralNumericWithoutScientific(); isNumber && err == nil && strings.EqualFold(cell.NumFmt, "general") {
		return digits
	}
	value, _ := cell.FormattedValue() // with an error it is the plain value
	return strings.ReplaceAll(value, "_x000D_", "")
}
