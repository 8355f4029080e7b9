package core

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"

	"wilco/protocol"
)

// MaxListed bounds the choices that a refusal names.
const MaxListed = 20

// WrongState refuses what the present state does not allow.
func WrongState(format string, args ...any) error {
	return protocol.Errorf(protocol.CodeWrongState, format, args...)
}

// Invalid refuses a request that no state would allow.
func Invalid(format string, args ...any) error {
	return protocol.Errorf(protocol.CodeInvalidParams, format, args...)
}

// Forbidden refuses what is not the caller's to do.
func Forbidden(format string, args ...any) error {
	return protocol.Errorf(protocol.CodeForbidden, format, args...)
}

const forPerson = " is for a person, and this call comes from inside a pane; ask them to do it."

// ForPerson refuses a pane a method or a verb.
func ForPerson(what string) error { return Forbidden("%s%s", what, forPerson) }

// IsForPerson reports such a refusal, which may have come from a server.
func IsForPerson(err error) bool {
	return protocol.Refused(err, protocol.CodeForbidden) && strings.HasSuffix(err.Error(), forPerson)
}

// OverLimit refuses a size or a count.
func OverLimit(format string, args ...any) error {
	return protocol.Errorf(protocol.CodeLimit, format, args...)
}

// NotFound refuses a name or an id that nothing has.
func NotFound(format string, args ...any) error {
	return protocol.Errorf(protocol.CodeNotFound, format, args...)
}

// NotAmong refuses a name with the nearest valid one, if any is near, and the others.
func NotAmong(kind, name string, valid []string) error {
	key, guess := Fold(name), ""
	least := max(2, len([]rune(key))/2) + 1
	for _, candidate := range valid {
		if distance := levenshtein.ComputeDistance(key, Fold(candidate)); distance < least {
			least, guess = distance, fmt.Sprintf(" Did you mean %s?", candidate)
		}
	}
	return NotFound("There is no %s %q.%s The %ss are: %s.", kind, name, guess, kind, Listed(valid))
}

// Listed joins names for a sentence.
func Listed(names []string) string {
	if len(names) > MaxListed {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:MaxListed], ", "), len(names)-MaxListed)
	}
	return strings.Join(names, ", ")
}
