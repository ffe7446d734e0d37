#version 450

layout(local_size_x = 64) in;

// `words` holds a, then b, four values to a word and padded with zeros.
layout(binding = 0) buffer Job {
    uint count;
    int sums[64];
    int words[];
};

void main() {
    int sum = 0;
    for (uint i = gl_LocalInvocationID.x; i < count; i += gl_WorkGroupSize.x)
        for (int bit = 0; bit < 32; bit += 8)
            sum += bitfieldExtract(words[i], bit, 8) * bitfieldExtract(words[count + i], bit, 8);
    sums[gl_LocalInvocationID.x] = sum;
}
