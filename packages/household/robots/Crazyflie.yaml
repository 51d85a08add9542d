name: Crazyflie
idPrefix: drone
radiusMetres: 0.1
lifts: light
flies: true
