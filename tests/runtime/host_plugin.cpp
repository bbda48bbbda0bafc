// Its function stands for a kernel of a library that is loaded and unloaded.
extern "C" void stub() {}
