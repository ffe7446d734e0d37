int answer(void) { return 41; }
