package app_test

import (
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"testing"

	"syrup/app/i18n"
	"syrup/app/ui/widgets"
	"syrup/core/settings"
)

func TestEveryScreenFitsInGerman(t *testing.T) {
	u := newReturningUser(t).withKeychain()
	u.addSystemInTerminal("PRD", "http://127.0.0.1:1")
	u.updateSettings(func(saved *settings.Settings) {
		saved.Current, saved.Language, saved.HTTPAddress = settings.DemoName, i18n.German, "127.0.0.1:0"
		saved.Sources = []settings.Source{settings.SourceNotes, settings.SourceDocs}
		saved.Systems = slices.Clone(saved.Systems)
		saved.Systems[0].Production = true
	})
	u.core.MustRun("register", "--write")
	addCalls(t, u.core.Home, 30)
	u.launch().waitForText("Bereit", "Kein Modellserver gefunden")
	u.checkLayout("de-ask")
	u.tapButton("Wer sind unsere fünf größten Kunden nach Auftragswert?")
	u.waitForText("Kundenaufträge nach Kunde")
	grid := u.findGrid()
	amountIndex := slices.IndexFunc(grid.Columns, func(column widgets.GridColumn) bool { return column.IsNumeric })
	if amount := grid.Rows[0][amountIndex]; !regexp.MustCompile(`^\d{1,3}(\.\d{3})+(,\d+)?$`).MatchString(amount) {
		t.Errorf("the amount is written as %s", amount)
	}
	u.checkLayout("de-result")
	for index, screen := range []struct{ title, text string }{
		{"Gespeichert", "Noch keine"}, {"Was kann ich fragen?", "Vertrieb"}, {"Ausprobieren", "(Pflicht)"},
		{"Aktivität", "Gezählt: 27 Aufrufe"}, {"Systeme", "Produktiv"}, {"Clients", "Austragen"},
		{"Quellen", "Empfohlene laden"}, {"Einstellungen", "Erreichbar unter"},
	} {
		u.open(screen.title).waitForText(screen.text)
		u.checkLayout(fmt.Sprint("de-screen-", index+2))
	}
	u.tapButton("Erste Schritte zeigen")
	u.checkLayout("de-welcome-1")
	u.tapButton("Demosystem nutzen")
	u.waitForText("Die Verbindung funktioniert.")
	u.checkLayout("de-welcome-2")
	u.tapButton("Weiter")
	u.checkLayout("de-welcome-3")
	u.findTrayItem("Zugriff pausieren")
}

func TestTheLanguageFollowsTheDesktopUnlessOneIsChosen(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs a desktop that takes its locale from LC_ALL")
	}
	for _, test := range []struct{ locale, setting, expected string }{
		{"de_AT.UTF-8", "", "Bereit"}, {"de_AT.UTF-8", i18n.English, "Ready"},
		{"pt_BR.UTF-8", i18n.German, "Bereit"}, {"fr_FR.UTF-8", "", "Ready"},
	} {
		t.Run(test.locale+" "+test.setting, func(t *testing.T) {
			u := newReturningUser(t)
			t.Setenv("LC_ALL", test.locale)
			u.updateSettings(func(saved *settings.Settings) { saved.Language = test.setting })
			u.launch().waitForText(test.expected)
		})
	}
}
