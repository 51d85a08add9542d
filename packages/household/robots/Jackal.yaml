name: Jackal
idPrefix: jackal
radiusMetres: 0.5
carries: true
