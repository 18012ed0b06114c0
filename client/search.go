package client

import (
	"context"

	"github.com/featreg/featreg/models"
)

// Search looks for text in the items of every kind, and as a store key. It returns up to
// limit of each, or the server's default number for 0.
func (c *Client) Search(ctx context.Context, text string, limit int) (models.Search, error) {
	return get[models.Search](ctx, c, "/search", params{"q": text, "limit": limit}.values())
}

// MatchKey lists the registrations that could have built a store key, the likeliest first.
func (c *Client) MatchKey(ctx context.Context, key string, limit int) (models.KeyMatches, error) {
	return get[models.KeyMatches](ctx, c, "/key-matches", params{"key": key, "limit": limit}.values())
}

// LookAlikes lists the features that a new one may be a repeat of, the likeliest first.
func (c *Client) LookAlikes(ctx context.Context, like models.Likeness, limit int) ([]models.LookAlike, error) {
	return list[models.LookAlike](ctx, c, "/look-alikes", params{
		"name":        like.Name,
		"description": like.Description,
		"source_id":   like.SourceID,
		"field":       like.Field,
		"limit":       limit,
	})
}

// Preview works out the id that a registration builds and the read that follows, without making it.
func (c *Client) Preview(ctx context.Context, sketch models.Sketch) (models.Read, error) {
	return post[models.Read](ctx, c, "/preview", sketch)
}
