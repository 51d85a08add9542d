extends: downtown
people: { stepsPerMove: 40 }
