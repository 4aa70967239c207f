package export

import (
	"fmt"
	"strings"
)

const (
	xmlDeclaration        = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"
	mainNamespace         = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
	relationshipNamespace = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	contentTypePrefix     = "application/vnd.openxmlformats-officedocument.spreadsheetml."

	relationshipsStart   = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`
	packageRelationships = relationshipsStart +
		`<Relationship Id="rId1" Type="` + relationshipNamespace + `/officeDocument" Target="xl/workbook.xml"/>` +
		`</Relationships>`

	frozenHeaderView = `<sheetViews><sheetView workbookViewId="0">` +
		`<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>` +
		`<selection pane="bottomLeft" activeCell="A2" sqref="A2"/></sheetView></sheetViews>`
)

// cellStyle is an index into the cellXfs element of the style sheet.
type cellStyle int

const (
	styleGeneral cellStyle = iota
	styleHeader
	styleWrapped
	styleText
	styleDate
	styleTimestamp
	styleTime
	styleInteger
	// styleDecimal has no decimal places. The style with n decimal places is styleDecimal + n.
	styleDecimal
)

// part is one file of the archive.
type part struct{ name, content string }

// buildMetadataParts returns the parts that list the sheets, and the style sheet.
func buildMetadataParts(sheets []*sheetWriter) []part {
	var contentTypes, relationships, sheetList, filterNames strings.Builder
	for i, sheet := range sheets {
		number := i + 1
		fmt.Fprintf(&contentTypes, `<Override PartName="/xl/worksheets/sheet%d.xml" ContentType="%sworksheet+xml"/>`,
			number, contentTypePrefix)
		fmt.Fprintf(&relationships, `<Relationship Id="rId%d" Type="%s/worksheet" Target="worksheets/sheet%[1]d.xml"/>`,
			number, relationshipNamespace)
		fmt.Fprintf(&sheetList, `<sheet name="%s" sheetId="%d" r:id="rId%[2]d"/>`, sheet.name, number)
		if sheet.hasFilter {
			columnName, rowNumber := sheet.getLastCell()
			fmt.Fprintf(&filterNames, `<definedName name="_xlnm._FilterDatabase" localSheetId="%d" hidden="1">`, i)
			fmt.Fprintf(&filterNames, `'%s'!$A$1:$%s$%d</definedName>`, sheet.name, columnName, rowNumber)
		}
	}
	return []part{
		{"[Content_Types].xml", `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
			`<Default Extension="xml" ContentType="application/xml"/>` +
			`<Override PartName="/xl/workbook.xml" ContentType="` + contentTypePrefix + `sheet.main+xml"/>` +
			`<Override PartName="/xl/styles.xml" ContentType="` + contentTypePrefix + `styles+xml"/>` +
			contentTypes.String() + `</Types>`},
		{"xl/_rels/workbook.xml.rels", relationshipsStart + relationships.String() +
			`<Relationship Id="rId0" Type="` + relationshipNamespace + `/styles" Target="styles.xml"/></Relationships>`},
		{"xl/workbook.xml", `<workbook xmlns="` + mainNamespace + `" xmlns:r="` + relationshipNamespace + `">` +
			`<bookViews><workbookView/></bookViews><sheets>` + sheetList.String() + `</sheets>` +
			`<definedNames>` + filterNames.String() + `</definedNames></workbook>`},
		{"xl/styles.xml", buildStyleSheet()},
	}
}

func buildStyleSheet() string {
	// The formats are in the order of the styles from styleText on.
	formats := []string{"@", "yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss", "hh:mm:ss", "0", "#,##0"}
	for scale := 1; scale <= maxNumberDigits; scale++ {
		formats = append(formats, "#,##0."+strings.Repeat("0", scale))
	}
	const firstCustomFormatID = 164
	var numberFormats, styles strings.Builder
	for i, format := range formats {
		id := firstCustomFormatID + i
		fmt.Fprintf(&numberFormats, `<numFmt numFmtId="%d" formatCode="%s"/>`, id, format)
		fmt.Fprintf(&styles, `<xf numFmtId="%d" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>`, id)
	}
	const font = `<sz val="11"/><name val="Calibri"/><family val="2"/>`
	return `<styleSheet xmlns="` + mainNamespace + `">` +
		fmt.Sprintf(`<numFmts count="%d">%s</numFmts>`, len(formats), numberFormats.String()) +
		`<fonts count="2"><font>` + font + `</font><font><b/>` + font + `</font></fonts>` +
		`<fills count="3"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill>` +
		`<fill><patternFill patternType="solid"><fgColor rgb="FFEDEDED"/></patternFill></fill></fills>` +
		`<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>` +
		`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>` +
		fmt.Sprintf(`<cellXfs count="%d">`, int(styleText)+len(formats)) +
		`<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>` +
		`<xf numFmtId="0" fontId="1" fillId="2" borderId="0" xfId="0" applyFont="1" applyFill="1" applyAlignment="1">` +
		`<alignment vertical="top"/></xf>` +
		`<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0" applyAlignment="1">` +
		`<alignment vertical="top" wrapText="1"/></xf>` +
		styles.String() + `</cellXfs>` +
		`<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`
}
