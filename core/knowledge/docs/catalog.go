package docs

import (
	"fmt"
	"sync"
)

const (
	apache = "Apache-2.0"
	ccBy4  = "CC-BY-4.0"

	ui5Products = "ui5 sapui5 openui5"
	btpProducts = "btp"
)

var catalog = sync.OnceValue(func() []library { return append(listCurrentLibraries(), listABAPReleases()...) })

// listABAPReleases are the keyword documentations of on-premise releases. They no longer change, and come from a commit
// that has them all.
func listABAPReleases() (releases []library) {
	for minor := 52; minor <= 58; minor++ {
		releases = append(releases, library{
			name:       fmt.Sprint("abap-docs-7", minor),
			title:      fmt.Sprint("📘 ABAP Keywords 7.", minor),
			products:   "abap",
			repository: "marianfoo/abap-docs",
			branch:     "d5c77ba09708e545b4059ec445cf9663690b5e7e",
			directory:  fmt.Sprintf("docs/7.%d/md", minor),
			site:       fmt.Sprintf("https://help.sap.com/doc/abapdocu_7%d_index_htm/7.%[1]d/en-US/{path}.htm", minor),
			fragment:   noFragment,
		})
	}
	return releases
}

func listCurrentLibraries() []library {
	// These are the files that the site's build excludes, by srcExclude in .vitepress/config.js.
	capExclusions := []string{
		"README.md", "LICENSE.md", "CONTRIBUTING.md", "CODE_OF_CONDUCT.md", "redirects.md", "menu.md", "_menu.md",
		"-*.md", "internal.md", "FIXME.md",
	}
	abapCode := []string{".abap", ".cds", ".asddls", ".asbdef"}
	return []library{
		{
			name: "sapui5", title: "🎨 UI5", repository: "SAP-docs/sapui5", directory: "docs", licence: ccBy4,
			site: "https://ui5.sap.com/#/topic/{loio}", fragment: noFragment, products: ui5Products + " fiori",
			recommended: true,
		},
		{
			name: "cap", title: "🏗️ CAP", repository: "capire/docs", licence: apache,
			site: "https://cap.cloud.sap/docs/{path}", fragment: vitePressFragment, excluded: capExclusions,
			products: "cap capire", recommended: true,
		},
		{
			name: "abap-cheat-sheets", title: "📘 ABAP Cheat Sheets", repository: "SAP-samples/abap-cheat-sheets",
			topLevel: true, licence: apache, products: "abap", recommended: true,
		},
		{
			name: "sap-styleguides", title: "📐 SAP Style Guides", repository: "SAP/styleguides",
			licence: "CC-BY-3.0", excluded: []string{"*_??.md"}, products: "abap", recommended: true,
		},
		{
			name: "btp-cloud-platform", title: "☁️ BTP", repository: "SAP-docs/btp-cloud-platform", directory: "docs",
			licence: ccBy4, site: "https://help.sap.com/docs/BTP/65de2977205c403bbc107264b8eccf4b/{loio}.html",
			fragment: noFragment, products: btpProducts, recommended: true,
		},
		{
			name: "wdi5", title: "🧪 wdi5", repository: "ui5-community/wdi5", directory: "docs", licence: apache,
			site: "https://ui5-community.github.io/wdi5/#/{path}", fragment: docsifyFragment,
			excluded: []string{"_*"}, products: "wdi5",
		},
		{
			name: "ui5-tooling", title: "🔧 UI5 CLI", repository: "UI5/cli", branch: "v4", directory: "docs",
			licence: apache, site: "https://ui5.github.io/cli/v4/{path}/", excluded: []string{"indexJsdoc.md"},
			products: ui5Products,
		},

		{
			name: "openui5-api", title: "🎨 UI5 API", repository: "UI5/openui5", branch: "master", directory: "src",
			content: ui5Comments, licence: apache, site: "https://sdk.openui5.org/#/api/{route}",
			fragment: noFragment, products: ui5Products,
		},
		{
			name: "openui5-samples", title: "🎨 UI5 Samples", repository: "UI5/openui5", branch: "master",
			directory: "src", content: ui5Samples, licence: apache, site: "https://sdk.openui5.org/#/entity/{route}",
			fragment: noFragment, products: ui5Products,
		},
		{
			name: "ui5-webcomponents", title: "🎨 UI5 Web Components", repository: "UI5/webcomponents",
			directory: "docs", site: "https://ui5.github.io/webcomponents/docs/{route}/", licence: apache,
			products: "ui5 webcomponents",
		},
		{
			name: "ui5-typescript", title: "🎨 UI5 TypeScript", repository: "UI5/typescript", branch: "gh-pages",
			topLevel: true, site: "https://ui5.github.io/typescript/{path}.html", licence: apache,
			products: ui5Products,
		},
		{
			name: "ui5-cc-spreadsheetimporter", title: "🎨 UI5 Spreadsheet Importer",
			repository: "spreadsheetimporter/ui5-cc-spreadsheetimporter", directory: "docs",
			site: "https://docs.spreadsheet-importer.com/{path}/", licence: apache, products: ui5Products,
		},

		{
			name: "btp-fiori-tools", title: "🔧 Fiori Tools", repository: "SAP-docs/btp-fiori-tools", directory: "docs",
			licence: ccBy4, products: "fiori",
		},
		{
			name: "fiori-tools-samples", title: "🔧 Fiori Tools Samples",
			repository: "SAP-samples/fiori-tools-samples",
			code:       []string{"ui5.yaml", "ui5-deploy.yaml", "mta.yaml", "manifest.json", "package.json"},
			licence:    apache, excluded: []string{"docs-linter", "prompts"}, products: "fiori",
		},
		{
			name: "fiori-tools-opa-guide", title: "🧪 Fiori OPA Guide", repository: "sap-tutorials/Tutorials",
			branch: "master", directory: "tutorials/fiori-tools-mockserver-opa-testing",
			only: "fiori-tools-mockserver-opa-testing.md", products: "fiori",
		},
		{
			name: "sap-ux-create", title: "🔧 Fiori Create CLI", repository: "SAP/open-ux-tools",
			directory: "packages/create", only: "README.md", licence: apache, products: "fiori",
		},
		{
			name: "abap-fiori-showcase", title: "📘 RAP Feature Showcase",
			repository: "SAP-samples/abap-platform-fiori-feature-showcase", topLevel: true, licence: apache,
			products: "abap rap fiori",
		},
		{
			name: "cap-fiori-showcase", title: "🏗️ CAP Feature Showcase",
			repository: "SAP-samples/fiori-elements-feature-showcase", code: []string{".cds"}, licence: apache,
			products: "cap fiori",
		},

		{
			name: "abap-docs-standard", title: "📘 ABAP Keywords", repository: "marianfoo/abap-docs",
			directory: "docs/standard/md",
			site:      "https://help.sap.com/doc/abapdocu_latest_index_htm/latest/en-US/{path}.html",
			fragment:  noFragment, products: "abap",
		},
		{
			name: "abap-docs-cloud", title: "📘 ABAP Cloud Keywords", repository: "marianfoo/abap-docs",
			directory: "docs/cloud/md", site: "https://help.sap.com/doc/abapdocu_cp_index_htm/CLOUD/en-US/{path}.html",
			fragment: noFragment, products: "abap",
		},
		{
			name: "dsag-abap-leitfaden", title: "📐 DSAG ABAP Guide", repository: "marianfoo/DSAG-ABAP-Guide",
			directory: "docs", site: "https://marianfoo.github.io/DSAG-ABAP-Guide/{permalink}/", licence: ccBy4,
			excluded: []string{"full-review-page"}, products: "abap dsag",
		},
		{
			name: "abap-platform-rap-opensap", title: "📘 RAP Course",
			repository: "SAP-samples/abap-platform-rap-opensap", code: abapCode, licence: apache,
			products: "abap rap",
		},
		{
			name: "cloud-abap-rap", title: "📘 RAP Generator", repository: "SAP-samples/cloud-abap-rap",
			code: abapCode, licence: apache, excluded: []string{"README_old.md"}, products: "abap rap",
		},
		{
			name: "abap-platform-reuse-services", title: "📘 ABAP Reuse Services",
			repository: "SAP-samples/abap-platform-reuse-services", code: abapCode, licence: apache,
			products: "abap rap",
		},
		{
			name: "teched2025-dt260", title: "📘 TechEd DT260", repository: "SAP-samples/teched2025-DT260",
			licence: apache, products: "abap",
		},

		{
			name: "cloud-mta-build-tool", title: "🔧 MTA Build Tool", repository: "SAP/cloud-mta-build-tool",
			branch: "master", directory: "docs/docs", licence: apache,
			site: "https://sap.github.io/cloud-mta-build-tool/{path}/", products: "mbt",
		},
		{
			name: "cloud-sdk-js", title: "☁️ Cloud SDK JS", repository: "SAP/cloud-sdk", directory: "docs-js",
			licence: apache, site: "https://sap.github.io/cloud-sdk/docs/js/{route}", products: "sdk",
		},
		{
			name: "cloud-sdk-java", title: "☁️ Cloud SDK Java", repository: "SAP/cloud-sdk", directory: "docs-java",
			licence: apache, site: "https://sap.github.io/cloud-sdk/docs/java/{route}", products: "sdk",
		},
		{
			name: "cloud-sdk-python", title: "☁️ Cloud SDK Python", repository: "SAP/cloud-sdk",
			directory: "docs-python", licence: apache, site: "https://sap.github.io/cloud-sdk/docs/python/{route}",
			products: "sdk",
		},
		{
			name: "cloud-sdk-ai-js", title: "🤖 AI SDK JS", repository: "SAP/ai-sdk", directory: "docs-js",
			site: "https://sap.github.io/ai-sdk/docs/js/{route}", licence: apache, products: "sdk",
		},
		{
			name: "cloud-sdk-ai-java", title: "🤖 AI SDK Java", repository: "SAP/ai-sdk", directory: "docs-java",
			site: "https://sap.github.io/ai-sdk/docs/java/{route}", licence: apache, products: "sdk",
		},
		{
			name: "cloud-sdk-ai-python", title: "🤖 AI SDK Python", repository: "SAP/ai-sdk", directory: "docs-python",
			licence: apache, site: "https://sap.github.io/ai-sdk/docs/python/{route}", products: "sdk",
		},
		{
			name: "sap-ai-core", title: "🤖 AI Core", repository: "SAP-docs/sap-artificial-intelligence",
			directory: "docs/sap-ai-core",
			site:      "https://help.sap.com/docs/AI_CORE/2d6c5984063c40a59eda62f4a9135bee/{loio}.html?version=CLOUD",
			fragment:  noFragment, licence: ccBy4, products: btpProducts,
		},
		{
			name: "sap-ai-launchpad", title: "🤖 AI Launchpad", repository: "SAP-docs/sap-artificial-intelligence",
			directory: "docs/sap-ai-launchpad",
			site:      "https://help.sap.com/docs/AI_LAUNCHPAD/92d77f26188e4582897b9106b9cb72e0/{loio}.html?version=CLOUD",
			fragment:  noFragment, licence: ccBy4, products: btpProducts,
		},
		{
			name: "btp-integration-suite", title: "☁️ Integration Suite",
			repository: "SAP-docs/btp-integration-suite", directory: "docs", licence: ccBy4,
			products: btpProducts + " cpi",
		},
		{
			name: "btp-connectivity", title: "☁️ BTP Connectivity", repository: "SAP-docs/btp-connectivity",
			directory: "docs", licence: ccBy4, products: btpProducts,
		},
		{
			name: "btp-cloud-identity-services", title: "☁️ Cloud Identity Services",
			repository: "SAP-docs/btp-cloud-identity-services", directory: "docs", licence: ccBy4,
			products: btpProducts + " ias",
		},
		{
			name: "terraform-provider-btp", title: "☁️ Terraform for BTP", repository: "SAP/terraform-provider-btp",
			directory: "docs", site: "https://registry.terraform.io/providers/SAP/btp/latest/docs/{path}",
			licence: apache, products: btpProducts + " terraform",
		},
		{
			name: "architecture-center", title: "☁️ Architecture Center", repository: "SAP/architecture-center",
			branch: "dev", directory: "docs/ref-arch", site: "https://architecture.learning.sap.com/docs/{route}",
			products: btpProducts,
		},
		{
			name: "odata-vocabularies", title: "📐 OData Vocabularies", repository: "SAP/odata-vocabularies",
			directory: "vocabularies", licence: apache, products: "vocabulary",
		},
	}
}
