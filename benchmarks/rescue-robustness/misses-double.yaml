extends: downtown
sensing: { missChance: 0.2 }
