package clients

// Answer sizes in tokens. Editors get the middle one, since they run small models as well as large ones.
const (
	smallAnswers  = 1000
	mediumAnswers = 4000
	largeAnswers  = 8000
)

// All lists the clients that Syrup can register with. The first is the default.
var All = []Client{
	{
		ID: "lmstudio", Name: "LM Studio", MaxTokens: smallAnswers,
		Restart:      "Restart LM Studio.",
		Tip:          "Load a model trained for tool use, and switch on mcp/syrup in the chat.",
		findOverride: followLMStudioPointer(""),
		sharedWith:   "lmstudio-bionic",
		locations: []location{
			{userHome, ".cache/lm-studio", "mcp.json"},
			{userHome, ".lmstudio", "mcp.json"},
		},
	},
	{
		ID: "claude-desktop", Name: "Claude Desktop", MaxTokens: largeAnswers,
		Caution:    "Quit Claude Desktop first: while it runs, it can overwrite changes to its config.",
		Restart:    "Quit Claude Desktop fully (closing its window is not enough) and start it again.",
		isPackaged: true,
		locations: []location{
			{localAppData, "Packages/Claude_*", "LocalCache/Roaming/Claude/claude_desktop_config.json"},
			{appConfig, "Claude", "claude_desktop_config.json"},
		},
	},
	{
		ID: "claude-code", Name: "Claude Code", MaxTokens: largeAnswers,
		Restart:      "Start a new Claude Code session.",
		findOverride: followVariable("CLAUDE_CONFIG_DIR"),
		layout:       layout{hasType: true},
		locations: []location{
			{userHome, ".claude", "../.claude.json"},
			{userHome, ".claude.json", ""},
		},
	},
	{
		ID: "cursor", Name: "Cursor", MaxTokens: mediumAnswers,
		Restart:   "Restart Cursor.",
		locations: []location{{userHome, ".cursor", "mcp.json"}},
	},
	{
		ID: "vscode", Name: "VS Code", MaxTokens: mediumAnswers,
		Restart:   "Reload the VS Code window.",
		Tip:       "Ask in the chat's agent mode.",
		layout:    layout{serversKey: "servers", hasType: true},
		locations: []location{{appConfig, "Code/User", "mcp.json"}},
	},
	{
		ID: "windsurf", Name: "Windsurf", MaxTokens: mediumAnswers,
		Restart:   "Refresh Windsurf's list of MCP servers, or restart Windsurf.",
		locations: []location{{userHome, ".codeium/windsurf", "mcp_config.json"}},
	},
	{
		ID: "gemini-cli", Name: "Gemini CLI", MaxTokens: largeAnswers,
		Restart:    "Start a new Gemini CLI session.",
		sharedWith: "antigravity",
		locations:  []location{{userHome, ".gemini", "settings.json"}},
	},
	{
		ID: "cline", Name: "Cline", MaxTokens: mediumAnswers,
		Restart: "Reload the editor's window, or restart Cline.",
		// Cline 4 imports the file of Cline 3 only once, so its own comes first.
		locations: []location{
			{userHome, ".cline/data/settings", "cline_mcp_settings.json"},
			{appConfig, "Code/User/globalStorage/saoudrizwan.claude-dev", "settings/cline_mcp_settings.json"},
			{userHome, ".cline", "data/settings/cline_mcp_settings.json"},
		},
	},
	{
		ID: "lmstudio-bionic", Name: "LM Studio Bionic", MaxTokens: smallAnswers,
		Restart:      "Bionic loads the entry while it runs; restart it if Syrup's tools do not appear.",
		findOverride: followLMStudioPointer("apps/bionic/.internal"),
		layout: layout{
			serversKey: "servers", isArray: true, launchKey: "connection", hasType: true,
			defaults: []defaultMember{{"enabled", "true"}, {"connection.env", "{}"}, {"connection.timeoutMs", "60000"}},
		},
		locations: []location{
			{userHome, ".cache/lm-studio/apps/bionic", ".internal/ng-mcp.json"},
			{userHome, ".lmstudio/apps/bionic", ".internal/ng-mcp.json"},
		},
	},
	{
		ID: "codex", Name: "Codex", MaxTokens: largeAnswers,
		Restart:      "Start a new Codex session.",
		findOverride: followVariable("CODEX_HOME"),
		layout:       layout{syntax: tomlSyntax{}, serversKey: "mcp_servers"},
		locations:    []location{{userHome, ".codex", "config.toml"}},
	},
	{
		ID: "antigravity", Name: "Antigravity", MaxTokens: largeAnswers,
		Restart: "Restart Antigravity.",
		locations: []location{
			{userHome, ".gemini/antigravity*", "../config/mcp_config.json"},
			{userHome, ".gemini/config", "mcp_config.json"},
		},
	},
	{
		ID: "copilot-cli", Name: "Copilot CLI", MaxTokens: largeAnswers,
		Restart:      "Start a new Copilot CLI session.",
		findOverride: followVariable("COPILOT_HOME"),
		layout:       layout{hasType: true, defaults: []defaultMember{{"tools", `["*"]`}}},
		locations:    []location{{userHome, ".copilot", "mcp-config.json"}},
	},
	{
		ID: "jan", Name: "Jan", MaxTokens: smallAnswers,
		Restart:   "Restart Jan.",
		Tip:       "Choose a model with tool calling switched on.",
		layout:    layout{defaults: []defaultMember{{"env", "{}"}, {"active", "true"}}},
		locations: []location{{appData, "Jan", "data/mcp_config.json"}},
	},
	{
		ID: "zed", Name: "Zed", MaxTokens: mediumAnswers,
		Restart: "Zed loads the entry while it runs; restart it if Syrup's tools do not appear.",
		layout:  layout{serversKey: "context_servers"},
		locations: []location{
			{roamingAppData, "Zed", "settings.json"},
			{dotConfig, "zed", "settings.json"},
		},
	},
	{
		ID: "goose", Name: "Goose", MaxTokens: mediumAnswers,
		Restart: "Start a new Goose session.",
		layout: layout{
			syntax: yamlSyntax{}, serversKey: "extensions", commandKey: "cmd", envKey: "envs", hasType: true,
			defaults: []defaultMember{
				{"name", `"syrup"`}, {"description", `"Answers from SAP"`}, {"enabled", "true"}, {"timeout", "300"},
			},
		},
		locations: []location{
			{roamingAppData, "Block/goose", "config/config.yaml"},
			{dotConfig, "goose", "config.yaml"},
		},
	},
}

// Other stands for every client that Syrup does not know.
var Other = Client{
	ID: "other", Name: "another client", MaxTokens: mediumAnswers,
	Restart: "Paste the block into the client's config, and restart the client.",
}

// Manual lists the clients that have no config file to edit. Registry.Block gives the text to copy.
var Manual = []Client{
	{
		ID: "copilot-eclipse", Name: "Copilot for Eclipse", MaxTokens: mediumAnswers,
		Restart: "Paste the block into Eclipse's preferences, under GitHub Copilot, MCP, and ask in agent mode.",
		layout:  layout{serversKey: "servers", hasType: true},
	},
	{
		ID: "open-webui", Name: "Open WebUI", MaxTokens: smallAnswers,
		Restart:  "Keep the command running, and add the connection in Open WebUI's admin settings, under its tools.",
		usesHTTP: true,
	},
	Other,
}
