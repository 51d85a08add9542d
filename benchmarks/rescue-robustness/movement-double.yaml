extends: downtown
people: { stepsPerMove: 10 }
