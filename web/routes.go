package web

// routes has a line for each area of the pages.
func (s *server) routes() {
	s.signInRoutes()
	s.homeRoutes()
	s.itemRoutes()
	s.organiseRoutes()
	s.changeRoutes()
	s.liveRoutes()
	s.releaseRoutes()
	s.importRoutes()
	s.downloadRoutes()
	s.driftRoutes()
	s.fleetRoutes()
	s.monitorRoutes()
	s.rolloutRoutes()
	s.freezeRoutes()
	s.holdRoutes()
	s.adminRoutes()
	s.accountRoutes()
	s.referenceRoutes()
}
