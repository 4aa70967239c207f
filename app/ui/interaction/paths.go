package interaction

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/dialog"

	"syrup/app/i18n"
	"syrup/app/platform"
	"syrup/app/ui/widgets"
	"syrup/core/files"
)

// PathEntry takes a path that is typed, pasted, picked or dropped on the window.
type PathEntry struct {
	*widgets.Entry
	View fyne.CanvasObject
}

// GetPath returns the absolute path, or "" if nothing was entered.
func (e PathEntry) GetPath() string { return files.AbsolutePath(e.Text) }

// NewFileEntry returns an entry for the path of a file.
func (win *Window) NewFileEntry(placeholder string) PathEntry {
	return win.newPathEntry(placeholder, false)
}

// NewDirectoryEntry returns an entry for the path of a directory.
func (win *Window) NewDirectoryEntry(placeholder string) PathEntry {
	return win.newPathEntry(placeholder, true)
}

func (win *Window) newPathEntry(placeholder string, isDirectory bool) PathEntry {
	entry, browse := widgets.NewEntry(placeholder), widgets.NewButton(i18n.T("Browse…"), nil, nil)
	entry.TakesPath = true
	onPicked := func(path string, err error) {
		browse.Enable()
		if err != nil {
			win.ShowError(i18n.T("The path cannot be opened"), err)
		} else if path != "" {
			entry.SetText(path)
		}
	}
	browse.OnTapped = func() {
		if !platform.HasNativeDialogs() {
			win.showBuiltInPicker(isDirectory, onPicked)
			return
		}
		browse.Disable()
		win.RunInBackground(func() func() {
			path, err := platform.PickPath(win.scheduler.Context(), isDirectory)
			return func() { onPicked(path, err) }
		})
	}
	return PathEntry{entry, widgets.Row(widgets.Grow(entry), browse)}
}

func (win *Window) showBuiltInPicker(isDirectory bool, onPicked func(path string, err error)) {
	var picker *dialog.FileDialog
	if isDirectory {
		picker = dialog.NewFolderOpen(func(directory fyne.ListableURI, err error) {
			var path string
			if directory != nil {
				path = filepath.FromSlash(directory.Path())
			}
			onPicked(path, err)
		}, win.native)
	} else {
		picker = dialog.NewFileOpen(func(file fyne.URIReadCloser, err error) {
			var path string
			if file != nil {
				_ = file.Close()
				path = filepath.FromSlash(file.URI().Path())
			}
			onPicked(path, err)
		}, win.native)
	}
	picker.SetView(dialog.ListView)
	picker.Show()
	picker.Resize(fyne.NewSize(760, 500))
}

// forbiddenInFileName matches what Windows refuses in a file name.
var forbiddenInFileName = regexp.MustCompile(`[\s<>:"/\\|?*]+`)

// AskSavePath asks for a path that ends in one of extensions. Fyne's own dialog would
// truncate an existing file before there is anything to put in it.
func (win *Window) AskSavePath(title, suggestedName string, extensions []string, save func(path string)) {
	cleanName := func(name string) string { return strings.Trim(forbiddenInFileName.ReplaceAllString(name, " "), " .") }
	name, directory := widgets.NewEntry(i18n.T("File name")), win.NewDirectoryEntry(i18n.T("Folder"))
	extension, task := widgets.NewSelect(extensions, nil), win.NewTask()
	name.SetText(cleanName(i18n.Truncate(suggestedName, 60)))
	directory.SetText(platform.FindSaveDirectory(win.saveDirectory))
	var popUp *Dialog
	submit := func() {
		fileName := cmp.Or(cleanName(name.Text), "syrup")
		if !slices.Contains(extensions, strings.ToLower(filepath.Ext(fileName))) {
			fileName += extension.Selected
		}
		path := filepath.Join(directory.GetPath(), fileName)
		proceed := func() {
			popUp.Hide()
			win.saveDirectory = filepath.Dir(path)
			save(path)
		}
		var target platform.TargetState
		task.RunShort(i18n.T("Checking the folder"), func() error {
			target = platform.CheckTarget(path)
			return nil
		}, func() {
			replace := widgets.NewButton(i18n.T("Replace"), nil, proceed)
			switch target {
			case platform.TargetFree:
				proceed()
			case platform.TargetExists:
				task.ShowNotice(widgets.Warning, i18n.T("%s is already there.", fileName), replace)
			case platform.TargetInUse:
				task.ShowNotice(widgets.Error,
					i18n.T("%s is open in another program, such as Excel, or is read-only. Close it there, "+
						"or choose another name.", fileName))
			case platform.TargetDirectoryMissing:
				task.ShowNotice(widgets.Error, i18n.T("That folder does not exist. Choose another."))
			}
		})
	}
	name.OnSubmitted = func(string) { submit() }
	directory.OnSubmitted = name.OnSubmitted
	form := widgets.Column(widgets.Gap, widgets.Field(i18n.T("Name"), widgets.Row(widgets.Grow(name), extension)),
		widgets.Field(i18n.T("Folder"), directory.View), task.View)
	popUp = win.OpenDialog(title, 560, form, i18n.T("Cancel"), widgets.NewButton(i18n.T("Save"), nil, submit).Primary())
	win.Focus(name)
}
