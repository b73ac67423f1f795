title: CatBoost on the numeric collection
note: It is kept apart, with half the splits and without the two widest sets, as it takes longer than all the rest.
datasets:
  [gasoline, eye, permeability, meats, chemical-yield, concrete, biomass, sacramento, triazines, auto-mpg, servo,
   sensory]
reps: 5
methods: [catboost]
