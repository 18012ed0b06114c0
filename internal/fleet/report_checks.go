package fleet

import (
	"slices"

	"github.com/featreg/featreg/models"
)

func checkReport(report *models.RouterReport) error {
	if err := checkStatus(report.RouterStatus); err != nil {
		return err
	}
	if err := checkReads(report); err != nil {
		return err
	}
	if err := checkCounts(report); err != nil {
		return err
	}
	return checkSources(report.Sources)
}

func checkStatus(status models.RouterStatus) error {
	if _, ok := models.ParseCursor(status.Cursor); !ok && status.Cursor != "" {
		return models.RefuseField("cursor", "%s must be a cursor that the feed gave", "cursor")
	}
	if status.Refused != nil {
		if _, ok := models.ParseCursor(status.Refused.Cursor); !ok {
			return models.RefuseField("refused.cursor", "%s must be a cursor that the feed gave", "refused.cursor")
		}
	}
	if err := status.Check(); err != nil {
		return err
	}
	return models.CheckField("version", status.Version, models.MaxRouterNameChars)
}

func checkReads(report *models.RouterReport) error {
	if len(report.Usage) > models.MaxReportedFeatures || len(report.ClientFiles) > models.MaxClientFiles ||
		len(report.Understands) > models.MaxLabels {
		return models.Refuse(models.TooLarge, "a report can name %s features, %s client files and %s extensions",
			models.MaxReportedFeatures, models.MaxClientFiles, models.MaxLabels)
	}
	for _, counts := range report.Usage {
		if !counts.Valid() {
			return models.RefuseField("usage", "the counts of feature %s do not add up", counts.FeatureID)
		}
	}
	const maxFileChars = 255
	for _, name := range slices.Concat(report.ClientFiles, report.Understands) {
		if err := models.CheckField("client_files", name, maxFileChars); err != nil {
			return err
		}
	}
	if len(encodeFiles(report.ClientFiles)) > maxClientFilesBytes {
		return models.Refuse(models.TooLarge, "the names of a router's client files can take %s KiB",
			maxClientFilesBytes>>10)
	}
	return nil
}

func checkCounts(report *models.RouterReport) error {
	counts := report.Counts
	if counts == nil {
		return nil
	}
	if report.Usage != nil {
		return models.RefuseField("usage", "a report has either counts or usage")
	}
	if err := models.CheckField("counts.id", counts.ID, models.MaxCountsIDChars); err != nil {
		return err
	}
	if err := checkRows(models.Feature, counts.Features); err != nil {
		return err
	}
	if err := checkRows(models.Registration, counts.Registrations); err != nil {
		return err
	}
	return checkRows(models.FeatureSet, counts.Sets)
}

func checkRows(kind models.Kind, rows []models.ItemCounts) error {
	if len(rows) > models.MaxCountedItems {
		return models.Refuse(models.TooLarge, "a report can count %s items of each kind", models.MaxCountedItems)
	}
	for i := range rows {
		if !rows[i].Valid() {
			ref := models.Ref{Kind: kind, ID: rows[i].ID}
			return models.RefuseField("counts."+kind.Spec().Plural, "the counts of %s do not add up", ref)
		}
	}
	return nil
}

func checkSources(sources []models.SourceCounts) error {
	if len(sources) > models.MaxMonitoredSources {
		return models.Refuse(models.TooLarge, "a report can name %s data sources", models.MaxMonitoredSources)
	}
	for i := range sources {
		if !sources[i].Valid() {
			return models.RefuseField("sources", "the counts of data source %s do not add up", sources[i].SourceID)
		}
	}
	return nil
}
