name: RidgebackUr
idPrefix: arm
radiusMetres: 0.35
lifts: heavy
movesWhileHolding: false
