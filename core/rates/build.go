package rates

import (
	"iter"
	"strings"
)

// notAvailable marks a date on which the European Central Bank published no rate for a currency.
// It ends the validity of the previous rate, so that the rouble's last rate of 2022 does not convert later amounts.
const notAvailable = "N/A"

// buildTable parses the values of records and indexes them.
func buildTable(columns header, records []record) (*Table, *FileError) {
	dates, fileError := dateColumn.selectNotation(func(yield func(cell) bool) {
		for _, current := range records {
			if !yield(current.getCell(columns.dateIndex)) {
				return
			}
		}
	})
	if fileError != nil {
		return nil, fileError
	}
	rates, fileError := newRateColumn(columns.delimiter).selectNotation(listRateCells(columns, records))
	if fileError != nil {
		return nil, fileError
	}

	type quoteKey struct {
		pair currencyPair
		date dateKey
	}
	series := map[currencyPair][]entry{}
	firstRecords := map[quoteKey]record{}
	for _, current := range records {
		pair, fileError := columns.parsePair(current)
		if fileError != nil {
			return nil, fileError
		}
		date, _ := dates.parse(current.fields[columns.dateIndex])
		key := quoteKey{pair, date}
		first, isDuplicate := firstRecords[key]
		if !isDuplicate {
			firstRecords[key] = current
		}
		for _, index := range columns.rateIndexes {
			text := current.fields[index]
			// The rate is zero for notAvailable.
			rate, _ := rates.parse(text)
			if isDuplicate {
				if firstRate, _ := rates.parse(first.fields[index]); firstRate != rate {
					return nil, newCellError(current.getCell(index), "rate",
						"differs from %q in line %d, for the same currencies on %s. Delete one of the lines.",
						first.fields[index], first.line, date)
				}
				continue
			}
			if columns.isEuroReference() {
				pair = currencyPair{"EUR", columns.names[index]}
			}
			if text != "" {
				quote := entry{date: date, coefficient: rate.coefficient, exponent: rate.exponent}
				series[pair] = append(series[pair], quote)
			}
		}
	}
	if len(series) == 0 {
		return nil, &FileError{Message: "the file has no rates. Add a line such as 2026-01-31,EUR,USD,1.0875."}
	}
	return indexSeries(series), nil
}

// listRateCells yields the cells that must hold a rate.
func listRateCells(columns header, records []record) iter.Seq[cell] {
	return func(yield func(cell) bool) {
		for _, current := range records {
			for _, index := range columns.rateIndexes {
				text := current.fields[index]
				isGap := columns.isEuroReference() && (text == "" || strings.EqualFold(text, notAvailable))
				if !isGap && !yield(current.getCell(index)) {
					return
				}
			}
		}
	}
}

// parsePair returns the currencies of source, or the zero pair if the header names them.
func (h header) parsePair(source record) (currencyPair, *FileError) {
	if h.isEuroReference() {
		return currencyPair{}, nil
	}
	var codes [2]string
	for position, index := range [...]int{h.fromIndex, h.toIndex} {
		codes[position] = strings.ToUpper(source.fields[index])
		if !isCurrencyCode(codes[position]) {
			return currencyPair{}, newCellError(source.getCell(index), "currency",
				"is not valid. Write a code such as EUR.")
		}
	}
	return currencyPair{from: codes[0], to: codes[1]}, nil
}
