package hub

import (
	"crypto/rand"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/norm"

	"wilco/protocol"
	"wilco/server/internal/queue"
)

// maxListed bounds the choices that an error names.
const maxListed = 20

// A name is one word in any script, so it can stand in an address, a header and a command line.
// It compiles to megabytes, which every run of `wilco hook` would pay for at start-up.
var namePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL\pN][\pL\pN\pM._-]{0,63}$`) })

// cleanName returns a pane's new name as it will be shown.
func cleanName(name string) (string, error) {
	name = norm.NFC.String(strings.TrimSpace(name))
	switch {
	case !namePattern().MatchString(name):
		return "", protocol.Errorf(protocol.CodeInvalidParams,
			"%q cannot be a pane's name. Use up to 64 letters, digits, dots, dashes and underscores, with no spaces, and begin with a letter or digit.", name)
	case slices.Contains([]string{protocol.Person, protocol.Wilco, protocol.All}, queue.Fold(name)):
		return "", protocol.Errorf(protocol.CodeInvalidParams, "The name %q is reserved. Choose another.", name)
	case looksLike(name, ""):
		return "", protocol.Errorf(protocol.CodeInvalidParams, "The name %+q is invisible. Choose another.", name)
	}
	reserved := []string{protocol.Person, protocol.Wilco}
	// No message is from "all", so plain names such as a11 and ALI mislead nobody.
	if utf8.RuneCountInString(name) < len(name) {
		reserved = append(reserved, protocol.All)
	}
	if at := slices.IndexFunc(reserved, func(word string) bool { return looksLike(name, word) }); at >= 0 {
		return "", protocol.Errorf(protocol.CodeInvalidParams, "The name %+q looks like %q, which is reserved. Choose another.", name, reserved[at])
	}
	return name, nil
}

// freeName numbers a pane. It passes over a name whose pane was closed just now,
// so that messages meant for that one do not reach a stranger.
func (h *Hub) freeName(agent string) string {
	for n := 1; ; n++ {
		if name := fmt.Sprintf("%s-%d", agent, n); h.seatNamed(name) == nil && !h.queue.Awaits(name) && h.closedPane(name) == nil {
			return name
		}
	}
}

// notAmong refuses a name with the nearest valid one, if any is near, and the others.
func notAmong(kind, name string, valid []string) error {
	key, guess := queue.Fold(name), ""
	least := max(2, len([]rune(key))/2) + 1
	for _, candidate := range valid {
		if distance := levenshtein.ComputeDistance(key, queue.Fold(candidate)); distance < least {
			least, guess = distance, fmt.Sprintf(" Did you mean %s?", candidate)
		}
	}
	return protocol.Errorf(protocol.CodeNotFound, "There is no %s %q.%s The %ss are: %s.", kind, name, guess, kind, listed(valid))
}

func listed(names []string) string {
	if len(names) > maxListed {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxListed], ", "), len(names)-maxListed)
	}
	return strings.Join(names, ", ")
}

// newMessageID is short enough to type, and long enough not to meet another window's.
func (h *Hub) newMessageID() string {
	for {
		id := "m" + strings.ToLower(rand.Text()[:7])
		if taken, _ := h.store.Message(id); taken == nil {
			return id
		}
	}
}

// newPaneID has a colon, which no name can have.
func newPaneID() string { return "p:" + strings.ToLower(rand.Text()[:10]) }
