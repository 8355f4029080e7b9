package screen

const (
	maxParams = 32
	maxParam  = 1<<16 - 1
)

// params is a parsed control sequence. A missing parameter is 0.
type params struct {
	command

	values [maxParams]int
	n      int
	colons uint32 // bit i: a colon, not a semicolon, came before value i
}

// parse reads what follows CSI, and reports whether it is well formed.
func (p *params) parse(seq []byte) bool {
	last := len(seq) - 1
	p.prefix, p.intermediate, p.final, p.colons = 0, 0, seq[last], 0
	if seq = seq[:last]; len(seq) > 0 && seq[0] >= '<' {
		p.prefix, seq = seq[0], seq[1:]
	}
	if last = len(seq) - 1; last >= 0 && seq[last] < '0' {
		p.intermediate, seq = seq[last], seq[:last]
	}
	n, value := 0, 0
	for _, c := range seq {
		switch {
		case c >= '0' && c <= '9':
			value = min(value*10+int(c-'0'), maxParam)
		case (c == ';' || c == ':') && n < maxParams-1:
			p.values[n], n, value = value, n+1, 0
			if c == ':' {
				p.colons |= 1 << n
			}
		default:
			return false
		}
	}
	p.values[n], p.n = value, n+1
	return true
}

func (p *params) all() []int { return p.values[:p.n] }

// get returns parameter i, or fallback if it is missing or 0.
func (p *params) get(i, fallback int) int {
	if i < p.n && p.values[i] != 0 {
		return p.values[i]
	}
	return fallback
}

// subparams returns the values that colons attach to value i.
func (p *params) subparams(i int) []int {
	end := i + 1
	for p.colons>>end&1 != 0 {
		end++
	}
	return p.values[i+1 : end]
}
