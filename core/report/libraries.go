package report

import "time"

// Library is one documentation library. `docs list`, `add`, `sync` and `remove` each print all of them, as an array.
type Library struct {
	// Name is what commands, ids and the source argument call it.
	Name string `json:"name"`
	// Title names it for a reader, such as "🎨 UI5".
	Title string `json:"title"`
	// Repository is "owner/name" on GitHub. It is empty for a library that Syrup cannot download.
	Repository string `json:"repository,omitempty"`
	// Licence is empty where Syrup knows of none.
	Licence string `json:"licence,omitempty"`
	// Recommended libraries are those that `docs sync` offers first.
	Recommended bool `json:"recommended,omitzero"`

	Installed bool `json:"installed"`
	// Directory is set if the library was added from a directory, which `docs sync` then reads again.
	Directory string    `json:"folder,omitempty"`
	Pages     int       `json:"pages,omitzero"`
	Updated   time.Time `json:"updated,omitzero"`
	// EmbeddedPages counts the pages that have vectors.
	EmbeddedPages int `json:"embeddedPages,omitzero"`
	// Change is set on the libraries that the command has just indexed.
	Change *LibraryChange `json:"change,omitempty"`
}

// LibraryChange counts the pages that an update touched.
type LibraryChange struct {
	Indexed   int `json:"indexed"`
	Unchanged int `json:"unchanged"`
	Removed   int `json:"removed"`
	// Skipped names each file that was left out, and why.
	Skipped []string `json:"skipped,omitempty"`
}

// Embeddings describes the vectors by which documentation is searched by meaning. `docs embed` prints it.
type Embeddings struct {
	Enabled bool `json:"enabled"`
	// Model and URL identify the model that computed the vectors, and its server.
	Model string `json:"model,omitempty"`
	URL   string `json:"url,omitempty"`
	// EmbeddedPages is less than Pages after a cancellation, or after an update while the server was off.
	Pages         int `json:"pages"`
	EmbeddedPages int `json:"embeddedPages"`
	// Added counts the vectors that this command computed.
	Added int `json:"added"`
	// Bytes is the size of the file.
	Bytes int64 `json:"bytes"`
}

// RecommendedEmbeddingModel is Ollama's name of ibm-granite/granite-embedding-30m-english.
const RecommendedEmbeddingModel = "granite-embedding:30m"

// Source is one group of tools. `sources`, `sources on NAME…` and `sources off NAME…` each print all of them, as an
// array.
type Source struct {
	Name    string `json:"name"`
	Title   string `json:"title"`
	Enabled bool   `json:"enabled"`
	// Notice says what leaves this computer while the source is on.
	Notice string `json:"notice"`
}

// What leaves this computer, for the place where a source is switched on.
const (
	DocsNotice       = "Searches stay on this computer. Libraries are downloaded from GitHub when you ask."
	EmbeddingsNotice = "Finds pages that use other words than your question. Pages and search words go to your " +
		"model server, such as LM Studio or Ollama, which needs an embedding model."
	HelpNotice      = "Search words go to SAP, at help.sap.com."
	CommunityNotice = "Search words go to SAP, at community.sap.com."
)
