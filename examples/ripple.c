// A kernel animates a texture, which OpenGL draws off screen. Each frame is checked, and the last is printed.
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "setup.h"

#include <CL/cl_gl.h>

enum { WIDTH = 256, HEIGHT = 192, FRAMES = 30 };

typedef GLubyte Picture[HEIGHT][WIDTH][4];

static void require(int holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "EGL has no %s\n", what);
    exit(EXIT_FAILURE);
}

// A program with a window would get its context from its toolkit.
static void start_opengl(void) {
    const PFNEGLQUERYDEVICESEXTPROC list = (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    EGLDeviceEXT device;
    EGLConfig config;
    EGLint count;
    require(list && list(1, &device, &count) && count > 0, "device");
    const EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, NULL);
    require(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API), "OpenGL");
    const EGLint wanted[] = {
        EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_ALPHA_SIZE, 8, EGL_NONE,
    };
    require(eglChooseConfig(display, wanted, &config, 1, &count) && count > 0, "configuration");
    const EGLint size[] = {EGL_WIDTH, WIDTH, EGL_HEIGHT, HEIGHT, EGL_NONE};
    const EGLSurface surface = eglCreatePbufferSurface(display, config, size);
    require(eglMakeCurrent(display, surface, surface, eglCreateContext(display, config, NULL, NULL)), "context");
}

static GLuint create_texture(void) {
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, WIDTH, HEIGHT, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glEnable(GL_TEXTURE_2D);
    return texture;
}

static void draw_texture(void) {
    const int corners[][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
    glBegin(GL_QUADS);
    for (int i = 0; i < 4; i++) {
        glTexCoord2iv(corners[i]);
        glVertex2i(2 * corners[i][0] - 1, 2 * corners[i][1] - 1);
    }
    glEnd();
}

static int is_right(Picture picture, int frame) {
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            const double wave = 0.5 + 0.5 * cos(0.2 * (hypot(x - WIDTH / 2, y - HEIGHT / 2) - frame));
            if (fabs(picture[y][x][0] - 255 * wave) > 1.5) return 0;
        }
    }
    return 1;
}

static void print(Picture picture) {
    for (int y = 0; y < HEIGHT; y += 8) {
        for (int x = 0; x < WIDTH; x += 4) putchar(" .+#"[picture[y][x][0] / 64]);
        putchar('\n');
    }
}

int main(int argc, char **argv) {
    start_opengl();
    const cl_context_properties sharing[] = {
        CL_EGL_DISPLAY_KHR, (cl_context_properties)eglGetCurrentDisplay(),
        CL_GL_CONTEXT_KHR, (cl_context_properties)eglGetCurrentContext(),
        0,
    };
    Setup setup = set_up_with(sharing, argc, argv, "");
    cl_kernel kernel = create_kernel(setup, "ripple");
    cl_int status;
    cl_mem image = clCreateFromGLTexture(setup.context, CL_MEM_WRITE_ONLY, GL_TEXTURE_2D, 0, create_texture(), &status);
    check(status, "clCreateFromGLTexture");
    SET_ARGUMENT(kernel, 0, image);

    static Picture picture;
    int right = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        // With cl_khr_gl_event, the acquire follows this thread's OpenGL commands, and later ones follow the release.
        SET_ARGUMENT(kernel, 1, frame);
        CHECK(clEnqueueAcquireGLObjects(setup.queue, 1, &image, 0, NULL, NULL));
        CHECK(clEnqueueNDRangeKernel(setup.queue, kernel, 2, NULL, (size_t[]){WIDTH, HEIGHT}, NULL, 0, NULL, NULL));
        CHECK(clEnqueueReleaseGLObjects(setup.queue, 1, &image, 0, NULL, NULL));
        draw_texture();
        glReadPixels(0, 0, WIDTH, HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE, picture);
        right += is_right(picture, frame);
    }
    CHECK(clReleaseMemObject(image));
    CHECK(clReleaseKernel(kernel));
    tear_down(setup);

    print(picture);
    printf("%d of the %d frames that OpenGL drew match the CPU's.\n", right, FRAMES);
    return right == FRAMES ? EXIT_SUCCESS : EXIT_FAILURE;
}
