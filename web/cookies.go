package web

import (
	"net/http"
	"net/url"
	"time"
)

// SessionCookie holds the secret of a browser's session.
const SessionCookie = "featreg_session"

const (
	csrfCookie     = "featreg_csrf"
	flashCookie    = "featreg_flash"
	languageCookie = "featreg_language"

	longCookieLifetime = 365 * 24 * time.Hour
	flashLifetime      = time.Minute
)

// cookie returns a cookie's value, or "" if there is none.
func (r *request) cookie(name string) string {
	cookie, err := r.Cookie(name)
	if err != nil {
		return ""
	}
	return cookie.Value
}

func (r *request) setCookie(name, value string, lifetime time.Duration) {
	r.SetCookie(&http.Cookie{
		Name:     name,
		Value:    value,
		Path:     r.server.cookiePath(),
		MaxAge:   int(lifetime.Seconds()),
		HttpOnly: true,
		SameSite: http.SameSiteLaxMode,
		Secure:   r.server.opts.HTTPS || r.Scheme() == "https", // a site on plain HTTP cannot have Secure cookies
	})
}

func (r *request) clearCookie(name string) { r.setCookie(name, "", -time.Second) }

func (r *request) setFlash(text string) {
	r.setCookie(flashCookie, url.QueryEscape(text), flashLifetime)
}

func (r *request) takeFlash() string {
	text, _ := url.QueryUnescape(r.cookie(flashCookie)) // a damaged one is empty
	if text != "" {
		r.clearCookie(flashCookie)
	}
	return text
}
