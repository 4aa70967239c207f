package clientcard

import (
	"cmp"
	"slices"

	"fyne.io/fyne/v2"

	"syrup/app/i18n"
	"syrup/app/ui/interaction"
	"syrup/app/ui/widgets"
	"syrup/core/clients"
	"syrup/core/settings"
)

// EditOptions shows a client's options with the config that they make. If save is nil, the config can only be copied.
func EditOptions(dependencies Dependencies, status clients.Status, save func(clients.Options)) {
	appState, window, options := dependencies.State, dependencies.Window, status.Options
	config, cost, failure := widgets.Code(""), widgets.Caption(""), widgets.Column(0)
	var latestRequest int
	preview := func() {
		cost.SetText(i18n.FormatToolList(appState.ListTools(options.Sources)))
		latestRequest++
		request, options := latestRequest, options
		window.RunInBackground(func() func() {
			text, err := dependencies.Clients.FormatConfig(status.Client, options)
			return func() {
				if request != latestRequest {
					return
				}
				config.SetText(text)
				widgets.SetChildren(failure)
				if err != nil {
					widgets.SetChildren(failure, widgets.Notice(widgets.Error, err.Error()))
				}
			}
		})
	}
	size := newSizeSelect(cmp.Or(options.MaxTokens, status.Client.MaxTokens), func(maxTokens int) {
		options.MaxTokens = maxTokens
		preview()
	})
	systemNames := append([]string{""}, appState.ListSystemNames()...)
	system := widgets.NewSelect(append([]string{i18n.T("The system in use")}, systemNames[1:]...), func(index int) {
		options.System = systemNames[index]
		preview()
	})
	system.Selected = cmp.Or(options.System, system.Selected)
	sources := newSourcePicker(appState.Settings.Get(), options.Sources, func(chosen []settings.Source) {
		options.Sources = chosen
		preview()
	})

	var popUp *interaction.Dialog
	destination := widgets.Caption(i18n.Translate(status.Client.Restart))
	buttons := []fyne.CanvasObject{window.NewCopyButton(i18n.T("Copy config"), func() string { return config.Text })}
	if save != nil {
		destination.SetText(i18n.T("This goes into %s. All else there stays.", status.Path))
		buttons = append(buttons, widgets.NewButton(i18n.T("Save and register"), nil, func() {
			popUp.Hide()
			save(options)
		}).Primary())
	}
	form := widgets.Column(widgets.Gap,
		widgets.Field(i18n.T("Answer size"), size), widgets.Field(i18n.T("System"), system),
		widgets.Field(i18n.T("Sources"), widgets.Column(0, sources, cost)),
		failure, destination, widgets.MinSize(0, 130, widgets.Inset(widgets.Scrolled(config))))
	popUp = window.OpenDialog(i18n.T("Syrup in %s", i18n.Translate(status.Client.Name)),
		660, form, i18n.T("Close"), buttons...)
}

func newSizeSelect(current int, onChanged func(maxTokens int)) *widgets.Select {
	sizes := slices.Compact(slices.Sorted(slices.Values([]int{500, 1000, 2000, 4000, 8000, 16000, current})))
	var titles []string
	for _, size := range sizes {
		titles = append(titles, i18n.T("Up to %s", i18n.FormatTokens(size)))
	}
	list := widgets.NewSelect(titles, func(index int) { onChanged(sizes[index]) })
	list.Selected = titles[slices.Index(sizes, current)]
	return list
}

// newSourcePicker calls onChanged at once. It reports no source while the client follows the Sources screen.
func newSourcePicker(
	saved settings.Settings, initial []settings.Source, onChanged func([]settings.Source),
) fyne.CanvasObject {
	titles := map[settings.Source]string{
		settings.SourceData: i18n.T("Data"), settings.SourceNotes: "Notes", settings.SourceDocs: "Docs",
		settings.SourceHelp: "Help", settings.SourceCommunity: "Community",
	}
	var follow *widgets.Check
	var checks []*widgets.Check
	update := func(bool) {
		var chosen []settings.Source
		for i, source := range settings.AllSources {
			if follow.Checked {
				checks[i].Sync(saved.Enabled(source))
			} else if checks[i].Checked {
				chosen = append(chosen, source)
			}
			// A source that is off under Sources reaches no client.
			widgets.EnableIf(!follow.Checked && (checks[i].Checked || saved.Enabled(source)), checks[i])
		}
		if !follow.Checked && len(chosen) == 0 { // An empty list would mean to follow.
			chosen = []settings.Source{settings.SourceData}
			checks[0].Sync(true)
		}
		onChanged(chosen)
	}
	follow = widgets.NewCheck(i18n.T("All that are switched on under Sources"), update)
	follow.Checked = len(initial) == 0
	row := widgets.Row()
	for _, source := range settings.AllSources {
		check := widgets.NewCheck(titles[source], update)
		check.Checked = slices.Contains(initial, source)
		checks = append(checks, check)
		row.Add(check)
	}
	update(true)
	return widgets.Column(0, follow, row)
}
