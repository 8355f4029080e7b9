package relay

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// serverConfig is written once, and is the person's to change from then on.
func (f Folder) serverConfig(address string) []byte {
	return fmt.Appendf(nil, `# A Wilco relay, for "wilco relay serve" or "nats-server -c". You may edit this file.
listen: %s
max_payload: %dMB
ping_interval: "30s"

tls {
  cert_file: %s
  key_file: %s
  timeout: 10
}
authorization { timeout: 10 }

include %q
accounts { wilco { users: $WILCO_MACHINES } }
`, quoted(listenOn(address)), MaxPayload>>20, quoted(f.file(certificateFile)), quoted(f.file(keyFile)), usersFile)
}

// usersConfig gives each machine its rights.
func (r record) usersConfig() []byte {
	text := fmt.Appendf(nil, `# "wilco relay add" and "wilco relay remove" rewrite this file.
WILCO_MACHINES: [
  # Nobody has this key. With no user at all, NATS would let everyone in.
  {nkey: %q, permissions: {publish: {deny: ">"}, subscribe: {deny: ">"}}}
`, r.Nobody)
	for _, name := range slices.Sorted(maps.Keys(r.Machines)) {
		publish, subscribe := rights(name)
		text = fmt.Appendf(text, "  {nkey: %s, permissions: {publish: [%s], subscribe: [%s]}}\n", quoted(r.Machines[name]), quoted(publish...), quoted(subscribe...))
	}
	return append(text, "]\n"...)
}

var escapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)

// quoted lists strings as NATS reads them, which knows no \u.
func quoted(texts ...string) string {
	list := make([]string, len(texts))
	for i, text := range texts {
		list[i] = `"` + escapes.Replace(text) + `"`
	}
	return strings.Join(list, ", ")
}
