package modelserver

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"

	openai "github.com/sashabaranov/go-openai"
)

// Code classifies an Error by the action that fixes it.
type Code string

// The error codes. They appear in the JSON output of `syrup-mcp ask`.
const (
	CodeInvalidURL       Code = "invalidUrl"
	CodeHostNotAllowed   Code = "hostNotAllowed"
	CodeNoServer         Code = "noServer"
	CodeUnauthorized     Code = "unauthorized"
	CodeNoModel          Code = "noModel"
	CodeUnknownModel     Code = "unknownModel"
	CodeToolsUnsupported Code = "toolsUnsupported"
	CodeContextExceeded  Code = "contextExceeded"
	CodeTimeout          Code = "timeout"
	CodeRequestFailed    Code = "requestFailed"
)

const maxDetailLength = 300

// Error is a failure to use a model server. Its message names the fix.
type Error struct {
	Code Code
	// URL is the server's base URL. It is empty if discovery found no server.
	URL string
	// Host is set for CodeHostNotAllowed.
	Host  string
	Model string
	// Detail is the server's message; for CodeNoModel the kind; for CodeUnknownModel the available models.
	Detail string
}

// GetCode returns the code of the Error in err's chain, or "".
func GetCode(err error) Code {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Code
	}
	return ""
}

func (e *Error) Error() string {
	const startServer = "Start the server in LM Studio (Developer tab, or `lms server start`), or run `ollama serve`"
	switch e.Code {
	case CodeInvalidURL:
		return "The model URL is invalid; expected an http or https URL without user, password or query, " +
			"such as http://127.0.0.1:1234/v1."
	case CodeHostNotAllowed:
		return fmt.Sprintf("The model at %s is not on this computer and would receive business data. "+
			"To allow that, run `syrup-mcp ask --allow-host %s --save`.", e.URL, e.Host)
	case CodeNoServer:
		if e.URL == "" {
			return "No model server was found on this computer. " + startServer + ", or give --model-url."
		}
		return fmt.Sprintf("No model server answers at %s. %s, or correct --model-url.", e.URL, startServer)
	case CodeUnauthorized:
		return fmt.Sprintf("The model server at %s requires a valid API key. Set %s to it, and give --model-url.",
			e.URL, APIKeyVariable)
	case CodeNoModel:
		return fmt.Sprintf("The model server at %s has no %s model. Load one in LM Studio, or run `ollama pull MODEL`.",
			e.URL, e.Detail)
	case CodeUnknownModel:
		return fmt.Sprintf("The model server at %s has no model %q. Set --model to one of: %s.", e.URL, e.Model, e.Detail)
	case CodeToolsUnsupported:
		return fmt.Sprintf("The model %s cannot call tools, so it cannot read SAP data. "+
			"Load a model that is trained for tool use, and select it with --model.", e.Model)
	case CodeContextExceeded:
		return fmt.Sprintf("The conversation exceeds the context window of %s. "+
			"Load the model with a context length of at least 8192 tokens, or start a new conversation.", e.Model)
	case CodeTimeout:
		return fmt.Sprintf("The request to the model server at %s timed out. Check the server, or load a smaller model.",
			e.URL)
	default:
		return fmt.Sprintf("The request to the model server at %s failed: %s", e.URL, e.Detail)
	}
}

// classifyError converts an error of the OpenAI library to an Error. Cancellation is returned unchanged.
func (c *Client) classifyError(ctx context.Context, model string, err error) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	failure := &Error{Code: CodeRequestFailed, URL: c.URL(), Model: model, Detail: err.Error()}
	status := 0
	if apiError, ok := errors.AsType[*openai.APIError](err); ok {
		status = apiError.HTTPStatusCode
		failure.Detail = apiError.Message
		if apiError.Type == "exceed_context_size_error" || apiError.Code == "context_length_exceeded" {
			failure.Code = CodeContextExceeded
		}
	} else if requestError, ok := errors.AsType[*openai.RequestError](err); ok {
		status = requestError.HTTPStatusCode
		failure.Detail = requestError.HTTPStatus + " " + string(requestError.Body)
	}
	networkError, isNetworkError := errors.AsType[*net.OpError](err)
	switch {
	case ctx.Err() != nil:
		failure.Code = CodeTimeout
	case isNetworkError && networkError.Op == "dial":
		failure.Code = CodeNoServer
	case status == http.StatusUnauthorized:
		failure.Code = CodeUnauthorized
	}
	if c.apiKey != "" {
		failure.Detail = strings.ReplaceAll(failure.Detail, c.apiKey, "***")
	}
	failure.Detail = fmt.Sprintf("%.*s", maxDetailLength, strings.Join(strings.Fields(failure.Detail), " "))
	return failure
}
