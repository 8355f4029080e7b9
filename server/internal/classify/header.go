package classify

import "regexp"

// Tag opens the first line of every message.
const Tag = "[Wilco MSG]"

// headerPattern allows any white space between words, and inside a name,
// because a narrow screen wraps the line anywhere.
var headerPattern = regexp.MustCompile(`^\s*\[Wilco\s*MSG\][^\[\]]{0,1200}?\sid:\s*(m[0-9a-z]{5,})`)

// HeaderID returns the id of the message whose header text begins with.
func HeaderID(text string) (id string, ok bool) {
	match := headerPattern.FindStringSubmatch(text)
	if match == nil {
		return "", false
	}
	return match[1], true
}
