package exchange

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"memorize/internal/record"
	"memorize/internal/snapshot"
)

var (
	clearDates = []string{
		"2006/1/2", "2006.1.2", "2006-1-2", "2006年1月2日", "2.1.2006", "2.1.06",
		"2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06", "Jan 2, 2006", "January 2, 2006",
	}
	monthFirst = []string{"1/2/2006", "1/2/06", "1-2-2006"}
	dayFirst   = []string{"2/1/2006", "2/1/06", "2-1-2006"}
)

// setDates reads a table's column of dates. The whole column shows whether 01/02/2024 is in January.
func setDates(items []Item, cells []string) error {
	american, readAmerican := parseDates(cells, monthFirst)
	british, readBritish := parseDates(cells, dayFirst)
	if at := max(readAmerican, readBritish); at < len(cells) {
		return fmt.Errorf("%s: the date %.40q has day and month in another order than those above it; "+
			"write it as 2026-01-31", items[at].Place, cells[at])
	}
	dates := american
	if readAmerican < len(cells) {
		dates = british
	}
	for i := range items {
		if readBritish == len(cells) && dates[i] != british[i] {
			return fmt.Errorf("%s: in the date %q either the day or the month may be first; write it as 2026-01-31",
				items[i].Place, cells[i])
		}
		items[i].Created = dates[i]
	}
	return nil
}

// parseDates also returns how many it could read.
func parseDates(cells, order []string) (dates []string, read int) {
	layouts := slices.Concat(clearDates, order)
	for _, cell := range cells {
		date := parseDate(cell, layouts)
		if date == "" && isDate(cell) {
			break
		}
		dates = append(dates, date)
	}
	return dates, len(dates)
}

func isDate(cell string) bool {
	return parseDate(cell, slices.Concat(clearDates, monthFirst, dayFirst)) != ""
}

func parseDate(cell string, layouts []string) string {
	if date := snapshot.ParseDate(cell); date != "" || cell == "" {
		return date
	}
	// A spreadsheet counts days from 1899.
	if days, err := strconv.ParseFloat(cell, 64); err == nil && days > 20_000 && days < 80_000 {
		return record.Stamp(time.Date(1899, 12, 30, 0, 0, int(days*24*60*60), 0, time.UTC))
	}
	for _, layout := range layouts {
		for _, clock := range []string{"", " 15:04", " 15:04:05", " 3:04 PM", " 3:04:05 PM", " 3:04:05 PM MST"} {
			if t, err := time.Parse(layout+clock, strings.Join(strings.Fields(cell), " ")); err == nil {
				return record.Stamp(t)
			}
		}
	}
	return ""
}
