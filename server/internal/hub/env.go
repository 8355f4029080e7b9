package hub

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"wilco/protocol"
)

// paneEnv is the client's environment, with what the agent needs to know of its pane.
func (h *Hub) paneEnv(clientEnv []string, name, token string) []string {
	vars := map[string]string{}
	for _, pair := range clientEnv {
		if key, value, ok := strings.Cut(pair, "="); ok {
			vars[key] = value
		}
	}
	path := filepath.Dir(h.options.Wilco)
	if vars["PATH"] != "" {
		path += string(os.PathListSeparator) + vars["PATH"]
	}
	maps.Copy(vars, map[string]string{
		"PATH":                path,
		protocol.EnvWorkspace: h.options.Workspace,
		protocol.EnvSocket:    h.options.Socket,
		protocol.EnvPane:      name,
		protocol.EnvToken:     token,
	})
	env := make([]string, 0, len(vars))
	for _, key := range slices.Sorted(maps.Keys(vars)) {
		env = append(env, key+"="+vars[key])
	}
	return env
}
