package data_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"syrup/core/demo"
	"syrup/core/odata"
	"syrup/test/internal/harness"
)

func readRealDocuments(t *testing.T) map[string][]byte {
	t.Helper()
	documents := map[string][]byte{}
	files, err := os.ReadDir(harness.Shared(t, "edmx"))
	requireNoError(t, err)
	for _, file := range files {
		documents[file.Name()] = readSharedFile(t, "edmx", file.Name())
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(readSharedFile(t, "fiori-v2-metadata.tar.gz")))
	requireNoError(t, err)
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return documents
		}
		requireNoError(t, err)
		documents[header.Name], err = io.ReadAll(archive)
		requireNoError(t, err)
	}
}

// The demo reads each document by itself, and refuses whatever that document forbids.
func TestEverySetOfEveryRealDocumentHasAValidDefaultRequest(t *testing.T) {
	t.Parallel()
	documents := readRealDocuments(t)
	if len(documents) != 224 {
		t.Fatalf("%d documents", len(documents))
	}
	declared := regexp.MustCompile(`<EntitySet\s[^>]*>`)
	needs := regexp.MustCompile(
		`needs (a filter on \w+|a filter, such as \w+|a filter, yet lets no field|parameters\. Add filter=\w+)`,
	)
	answered, refused := 0, 0
	for name, document := range documents {
		t.Run(name, func(t *testing.T) {
			model, err := odata.ParseMetadata(bytes.NewReader(document))
			requireNoError(t, err)
			root := v2 + "REAL"
			if model.Version == odata.V4 {
				root = tickets
			}
			s := newSystem(t, demo.Options{}, demo.Service{Path: root, Metadata: document})
			for _, element := range declared.FindAllString(string(document), -1) {
				if strings.Contains(element, `addressable="false"`) {
					continue
				}
				set := regexp.MustCompile(`\sName="([^"]+)"`).FindStringSubmatch(element)[1]
				switch result := s.call(asText, "entity="+root+"/"+set); {
				case result.Err == nil:
					answered++
				case needs.MatchString(result.Err.Error()):
					refused++
				default:
					t.Errorf("%s: %v", set, result.Err)
				}
			}
		})
	}
	t.Logf("%d sets answered; %d named the filter or parameter that they need", answered, refused)
}
