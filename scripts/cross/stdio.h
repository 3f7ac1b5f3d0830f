// All that llama.cpp's headers need of another system's C library, for its bindings to be generated.
typedef struct FILE FILE;
