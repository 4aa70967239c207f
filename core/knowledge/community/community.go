// Package community searches and reads SAP Community, through the LiQL interface of its forum software.
package community

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"syrup/core/knowledge"
	"syrup/core/tokens"
)

// URL is the community's own address.
const URL = "https://community.sap.com"

// blockPause is how long a block is taken as given, since asking again only prolongs it.
const blockPause = 5 * time.Minute

// Forum is SAP Community as a knowledge.Source.
type Forum struct {
	site knowledge.Site

	mu        sync.Mutex
	block     error
	blockEnds time.Time
}

// New returns the forum at address.
func New(address string, client func() (*http.Client, error)) *Forum {
	return &Forum{site: knowledge.Site{Name: "SAP Community", URL: address, Client: client}}
}

// post is a question, a blog post or a reply. Subject, Snippet and Body are HTML.
type post struct {
	ID, Subject, Body string
	Snippet           string `json:"search_snippet"`
	Time              string `json:"post_time"`
	URL               string `json:"view_href"`
	Depth             int
	IsSolution        bool `json:"is_solution"`
	Author            struct{ Login string }
	Conversation      struct{ ID string }
	Kudos             struct{ Sum struct{ Weight int } }
}

const postFields = "id,subject,search_snippet,post_time,view_href,kudos.sum(weight)"

// facts gives the day and the kudos, by which a reader judges a post.
func (p post) facts() string {
	day, _, _ := strings.Cut(p.Time, "T")
	if p.Kudos.Sum.Weight > 0 {
		return fmt.Sprintf("%s, %d kudos", day, p.Kudos.Sum.Weight)
	}
	return day
}

func (f *Forum) posts(ctx context.Context, fields, condition string) ([]post, error) {
	f.mu.Lock()
	block, blockEnds := f.block, f.blockEnds
	f.mu.Unlock()
	if time.Now().Before(blockEnds) {
		return nil, block
	}
	reply, err := knowledge.Get[struct {
		Status, Message string
		Data            struct{ Items []post }
	}](ctx, f.site, "/api/2.0/search", map[string]string{"q": "SELECT " + fields + " FROM messages WHERE " + condition})
	if errors.Is(err, knowledge.ErrBlocked) {
		f.mu.Lock()
		f.block, f.blockEnds = err, time.Now().Add(blockPause)
		f.mu.Unlock()
	}
	if err == nil && reply.Status != "success" {
		err = fmt.Errorf("SAP Community turned the request down (%q). Try other words, or try again later.",
			tokens.Clip(cmp.Or(reply.Message, reply.Status), 40))
	}
	return reply.Data.Items, err
}

// quote writes text as a LiQL string.
func quote(text string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(text) + "'"
}
