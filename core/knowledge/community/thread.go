package community

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"syrup/core/knowledge"
	"syrup/core/web"
)

const (
	idPrefix       = "community-"
	maxThreadPosts = 100
)

// Owns implements knowledge.Source.
func (f *Forum) Owns(id string) bool {
	return strings.HasPrefix(id, idPrefix) || strings.HasPrefix(id, URL+"/")
}

// postNumber finds the number in an id, or in a post's address, where it follows a part such as "qaq-p".
func postNumber(id string) (number string, ok bool) {
	number = strings.TrimPrefix(id, idPrefix)
	if unescaped, err := url.PathUnescape(number); err == nil {
		if _, after, found := strings.Cut(unescaped[max(strings.LastIndex(unescaped, "-p/"), 0):], "-p/"); found {
			number = after[:len(after)-len(strings.TrimLeft(after, "0123456789"))]
		}
	}
	_, err := strconv.ParseUint(number, 10, 63)
	return number, err == nil
}

// Fetch returns the thread of a post: the question, then the accepted answers, then the other replies.
func (f *Forum) Fetch(ctx context.Context, id string) (knowledge.Document, error) {
	number, ok := postNumber(id)
	if !ok {
		return knowledge.Document{}, errors.New(
			"That is no post of SAP Community. Use an id such as community-13579, as a search gives it.")
	}
	posts, err := f.thread(ctx, number)
	if err == nil && len(posts) == 0 {
		// A reply is no topic, but it names its own.
		if posts, err = f.posts(ctx, "id,conversation.id", "id = "+quote(number)); len(posts) > 0 {
			posts, err = f.thread(ctx, posts[0].Conversation.ID)
		}
	}
	if err != nil {
		return knowledge.Document{}, err
	}
	if len(posts) == 0 {
		return knowledge.Document{}, fmt.Errorf("SAP Community has no public post %s. Search again for another.", number)
	}

	slices.SortStableFunc(posts, func(a, b post) int { return int(a.role() - b.role()) })
	var parts []string
	for _, p := range posts {
		label := [...]string{opening: "Posted", solution: "## Accepted answer", reply: "## Reply"}[p.role()]
		parts = append(parts, fmt.Sprintf("%s by %s, %s", label, p.Author.Login, p.facts()), subordinate(p.text()))
	}
	if len(posts) == maxThreadPosts {
		parts = slices.Insert(
			parts,
			0,
			fmt.Sprintf("Only the first %d posts of this thread are here; an accepted answer may come later.",
				maxThreadPosts),
		)
	}
	first := posts[0]
	return knowledge.Document{
		ID: idPrefix + first.ID, Title: web.PlainText(first.Subject), URL: first.URL, Text: strings.Join(parts, "\n\n"),
		Metadata: map[string]string{"source": "community", "replies": strconv.Itoa(len(posts) - 1)},
	}, nil
}

// subordinate keeps a post's own headings from posing as the start of another post.
func subordinate(text string) string {
	return strings.ReplaceAll("\n"+text, "\n## ", "\n### ")[1:]
}

func (f *Forum) thread(ctx context.Context, number string) ([]post, error) {
	return f.posts(ctx, postFields+",body,depth,is_solution,author.login",
		fmt.Sprintf("topic.id = %s ORDER BY post_time ASC LIMIT %d", quote(number), maxThreadPosts))
}

// role is a post's part in its thread, in the order of reading.
type role int

const (
	opening role = iota
	solution
	reply
)

func (p post) role() role {
	switch {
	case p.Depth == 0:
		return opening
	case p.IsSolution:
		return solution
	}
	return reply
}

func (p post) text() string {
	text, err := web.Markdown(p.Body, URL)
	if err != nil {
		return web.PlainText(p.Body)
	}
	return text
}
