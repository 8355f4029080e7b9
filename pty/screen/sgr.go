package screen

import "strconv"

// attrCodes pairs attributes with the SGR codes that set and clear them.
var attrCodes = [...]struct {
	attr    Attr
	on, off int
}{
	{Bold, 1, 22}, {Dim, 2, 22}, {Italic, 3, 23}, {Underline, 4, 24}, {Blink, 5, 25},
	{Inverse, 7, 27}, {Hidden, 8, 28}, {Strike, 9, 29}, {Overline, 53, 55},
}

// apply carries out an SGR sequence.
func (p *pen) apply(args *params) {
	for i := 0; i < args.n; i++ {
		code, sub := args.values[i], args.subparams(i)
		i += len(sub)
		switch {
		case code == 0:
			*p = pen{link: p.link}
		case code == 38, code == 48, code == 58:
			spec := sub
			if len(sub) == 0 {
				spec = colorSpec(args.all()[i+1:])
				i += len(spec)
			}
			p.setColor(code, spec)
		case code == 39:
			p.fg = 0
		case code == 49:
			p.bg = 0
		case code >= 30 && code <= 37:
			p.fg = basicColor | Color(code-30)
		case code >= 40 && code <= 47:
			p.bg = basicColor | Color(code-40)
		case code >= 90 && code <= 97:
			p.fg = basicColor | Color(code-90+8)
		case code >= 100 && code <= 107:
			p.bg = basicColor | Color(code-100+8)
		case code == 4 && len(sub) > 0:
			p.underline(sub[0])
		case code == 4:
			p.underline(1)
		case code == 21:
			p.underline(2)
		case code == 24:
			p.underline(0)
		default:
			for _, c := range &attrCodes {
				switch code {
				case c.on:
					p.attrs |= c.attr
				case c.off:
					p.attrs &^= c.attr
				}
			}
		}
	}
}

// underline takes 0 for none, then single, double, curly, dotted and dashed.
func (p *pen) underline(shape int) {
	p.attrs &^= Underline | shapeMask
	if shape > 0 {
		p.attrs |= Underline
	}
	if shape >= 2 && shape <= 5 {
		p.attrs |= Attr(shape) << shapeShift
	}
}

// The ways to name a colour after SGR 38, 48 or 58.
const byRGB, byIndex = 2, 5

// colorSpec returns the leading parameters that belong to a colour.
func colorSpec(rest []int) []int {
	if len(rest) > 0 && rest[0] == byIndex {
		return rest[:min(2, len(rest))]
	}
	return rest[:min(4, len(rest))]
}

// setColor ignores code 58: the colour of an underline is not kept.
func (p *pen) setColor(code int, spec []int) {
	var v [5]int
	copy(v[:], spec)
	var c Color
	switch {
	case v[0] == byIndex:
		c = indexedColor | Color(v[1]&0xff)
	case v[0] == byRGB && len(spec) > 4: // after a colour space
		c = rgb(v[2], v[3], v[4])
	case v[0] == byRGB:
		c = rgb(v[1], v[2], v[3])
	default:
		return
	}
	switch code {
	case 38:
		p.fg = c
	case 48:
		p.bg = c
	}
}

// appendSGR appends the parameters that turn any pen into p, its link aside.
func (p pen) appendSGR(dst []byte) []byte {
	dst = append(dst, '0')
	for _, c := range &attrCodes {
		if p.attrs&c.attr != 0 {
			dst = appendParams(dst, c.on)
			if shape := p.attrs >> shapeShift; c.attr == Underline && shape != 0 {
				dst = append(dst, ':', '0'+byte(shape))
			}
		}
	}
	return p.bg.appendSGR(p.fg.appendSGR(dst, 30), 40)
}

// appendSGR takes base 30 for the foreground and 40 for the background.
func (c Color) appendSGR(dst []byte, base int) []byte {
	n, _ := c.Index()
	switch c & colorKind {
	case basicColor:
		return appendParams(dst, base+n%8+n/8*60)
	case indexedColor:
		return appendParams(dst, base+8, byIndex, n)
	case directColor:
		r, g, b, _ := c.RGB()
		return appendParams(dst, base+8, byRGB, int(r), int(g), int(b))
	}
	return dst
}

func appendParams(dst []byte, values ...int) []byte {
	for _, v := range values {
		dst = strconv.AppendInt(append(dst, ';'), int64(v), 10)
	}
	return dst
}
